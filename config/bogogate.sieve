# Files mail by bogogate's verdict. For every user of Dovecot, name this file in sieve_before.
require ["fileinto", "mailbox"];

if header :matches "X-Bogosity" "Spam,*" { fileinto :create "Junk"; stop; }

# Unsure mail stays in the inbox: until training is done, that is all mail.
# if header :matches "X-Bogosity" "Unsure,*" { fileinto :create "Unsure"; stop; }
