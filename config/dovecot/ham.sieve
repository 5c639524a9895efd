# Runs when a message is moved out of Junk.
require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment", "variables"];

# Deleting spam, or sorting it further, does not make it ham. Add your users' names for these folders.
if environment :matches "imap.mailbox" ["*Trash*", "*Deleted*", "*Junk*", "*Spam*"] { stop; }

if environment :matches "imap.user" "*" { pipe :copy "bogogate-learn" ["ham", "${1}"]; }
