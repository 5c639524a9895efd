# Runs when a message is moved out of Junk.
require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment", "variables"];

# Deleting spam does not make it ham, and Trash has a name in every language. So these are the ham folders.
if not environment :matches "imap.mailbox" ["INBOX", "Archiv*", "INBOX?Archiv*"] { stop; }

if environment :matches "imap.user" "*" { pipe :copy "bogogate-learn" ["ham", "${1}"]; }
