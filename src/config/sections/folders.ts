import * as v from 'valibot';
import { list, oneOf, section, setting, text, unset, whole } from '../setting.ts';

export const folders = section(
  {
    spam: setting(list(text), [], 'The folders that users move spam to, as globs.'),
    ham: setting(list(text), [], 'Inboxes, and the folders that users move good mail to, as globs.'),
    rescan_seconds: setting(
      whole(1),
      60,
      'How often every folder is scanned. This finds changes that the kernel does not report, as on NFS.',
    ),
  },
  'Learning from Maildirs, mbox files and MH folders.',
);

const PORT = 'a port number from 1 to 65535';

const account = section(
  {
    host: v.pipe(
      text,
      v.regex(/^([\w.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*)$/i, 'a host name or an IP address, without a port'),
      v.description("The server's name, as in its certificate."),
    ),
    port: unset(
      v.pipe(whole(1), v.maxValue(65535, PORT)),
      'By default 993 with implicit TLS, otherwise 143.',
    ),
    tls: unset(
      oneOf(['implicit', 'starttls', 'none']),
      'By default `starttls` on port 143, otherwise `implicit`. `none` works only on loopback.',
    ),
    ca_file: unset(text, "The certificates to trust, as PEM, in place of Node's own."),
    user: v.pipe(text, v.description('The user whose mail it is. Labels get this name.')),
    login: unset(text, 'The login name, if it is not `user`, as with a master user.'),
    password_file: v.pipe(text, v.description('A file whose first line is the password.')),
    spam: unset(list(text), "Globs of the spam folders. By default the server's Junk folder."),
    ham: unset(list(text), "Globs of the ham folders. By default the inbox and the server's Archive."),
    poll_seconds: unset(
      whole(1),
      'How often the daemon asks for changes. By default 2 on loopback, otherwise 30.',
    ),
  },
  'An account.',
);

export const imap = setting(list(account), [], 'Learning from IMAP accounts: one `[[imap]]` table for each.');

export type ImapSettings = v.InferOutput<typeof account>;
