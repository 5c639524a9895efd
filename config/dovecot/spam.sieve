# Runs when a message is moved into Junk.
require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment", "variables"];

if environment :matches "imap.user" "*" { pipe :copy "bogogate-learn" ["spam", "${1}"]; }
