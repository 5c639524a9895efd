import * as v from 'valibot';
import { list, oneOf, section, setting, text, unset, whole } from '../setting.ts';

export const folders = section(
  {
    spam: setting(list(text), [], 'Globs of the folders that people move spam to.'),
    ham: setting(list(text), [], 'Globs of the folders that people move good mail to, and of inboxes.'),
    rescan_seconds: setting(
      whole(1),
      60,
      'How often the daemon looks at every folder, for changes that the kernel does not announce, as on NFS.',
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
      v.description("The server's name, as its certificate has it."),
    ),
    port: unset(v.pipe(whole(1), v.maxValue(65535, PORT)), 'By default 993 for implicit TLS, and else 143.'),
    tls: unset(
      oneOf(['implicit', 'starttls', 'none']),
      'By default `starttls` on port 143, and else `implicit`. `none` is for loopback alone.',
    ),
    ca_file: unset(text, "The certificates to trust, as PEM, in place of Node's own."),
    user: v.pipe(text, v.description('Whose mail it is. The ledger records this name.')),
    login: unset(text, 'The name to log in with, where that differs, as for a master user.'),
    password_file: v.pipe(text, v.description('A file whose first line is the password.')),
    spam: unset(list(text), "Globs of the spam folders. By default the server's Junk folder."),
    ham: unset(list(text), "Globs of the ham folders. By default the inbox and the server's Archive."),
    poll_seconds: unset(
      whole(1),
      'How often the daemon asks for changes. By default 2 on loopback, and else 30.',
    ),
  },
  'An account.',
);

export const imap = setting(list(account), [], 'Learning from IMAP accounts: one `[[imap]]` table for each.');

export type ImapSettings = v.InferOutput<typeof account>;
