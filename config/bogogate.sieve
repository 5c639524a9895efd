# Files mail by bogogate's verdict. 95-bogogate.conf has Dovecot run it for every user.
require ["fileinto", "mailbox"];

if header :matches "X-Bogosity" "Spam,*" { fileinto :create "Junk"; stop; }

# Unsure mail stays in the inbox. Train the filter before you enable this rule: until then all mail is Unsure.
# if header :matches "X-Bogosity" "Unsure,*" { fileinto :create "Unsure"; stop; }
