import * as v from 'valibot';
import { matching, section, setting, text, unset } from '../setting.ts';

const name = matching(/^[\w-]{1,32}$/, 'a name of up to 32 letters, digits, - and _');

export const cluster = section(
  {
    // Checked where it is used: an error here would quote it, and it may hold a password.
    url: unset(
      text,
      'The NATS servers, with commas between them (`--cluster`): `nats://host:4222`, or `tls://host:4222` to insist on TLS.',
    ),
    user: unset(text, 'The NATS user.'),
    password_file: unset(text, "A file that holds the user's password, or a token if `user` is not set."),
    credentials_file: unset(text, 'A NATS `.creds` file, in place of a user and password.'),
    tls_ca: unset(text, "The PEM file of the authority that signed the servers' certificates."),
    tls_cert: unset(text, "This host's certificate, for servers that ask for one."),
    tls_key: unset(text, 'The key of `tls_cert`.'),
    host: unset(text, "This host's name in `status` and on the review page. By default the system's."),
    stream: setting(
      name,
      'bogogate',
      'The JetStream stream, and the first word of its subjects. Hosts with the same stream share their training.',
    ),
    replicas: unset(
      v.picklist([1, 2, 3, 4, 5], 'a whole number from 1 to 5'),
      'How many NATS servers keep a copy of a new stream. By default 3 in a NATS cluster, and otherwise 1.',
    ),
  },
  'Sharing the training and the review queue with other hosts, over NATS JetStream.',
);
