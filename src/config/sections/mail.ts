import type { InferOutput } from 'valibot';
import { address, list, oneOf, section, setting, text, unset, whole } from '../setting.ts';

export const actions = section(
  {
    spam: setting(oneOf(['tag', 'quarantine', 'reject']), 'tag', 'What happens to Spam (`--on-spam`).'),
    unsure: setting(oneOf(['tag', 'quarantine']), 'tag', 'What happens to Unsure mail.'),
  },
  'What is done with a message, by its verdict. Ham is always tagged and passed on.',
);

export const quarantine = section(
  {
    directory: unset(text, 'The Maildir for held mail. By default `quarantine` in the data folder.'),
    release: setting(
      address,
      '127.0.0.1:10026',
      'The Postfix listener through which held mail is released (`--upstream`).',
    ),
    max_age_days: unset(whole(1), 'Delete held mail after this many days. By default it is kept for ever.'),
  },
  'Held mail.',
);

export const queue = section(
  {
    max_count: setting(whole(0), 10_000, 'The most messages to keep. The oldest go first. 0 keeps none.'),
    max_mb: setting(whole(1), 200, 'The most space that they may take. The oldest go first.'),
    max_age_days: setting(whole(1), 30, 'How long a message is kept.'),
    exclude_recipients: setting(
      list(text),
      [],
      'Mail for these recipients is never queued. Give `@domain`, or an address, which covers its `+` extensions.',
    ),
  },
  'The review queue, which keeps a copy of the text of each Unsure message.',
);

export const ledger = section(
  {
    max_age_days: setting(whole(1), 730, 'A trained message expires this long after its last label.'),
    max_per_class: setting(whole(1), 100_000, 'The most spam to keep, and the most ham. The oldest expires.'),
    min_per_class: setting(whole(0), 2000, 'This many of the newest spam, and of ham, never expire by age.'),
  },
  'The ledger, which keeps the text of each trained message.',
);

export const spool = section(
  {
    memory_mb: setting(whole(0), 64, 'The total memory for them. The rest goes to spool files.'),
    directory: unset(text, 'The folder for spool files. By default the data folder.'),
  },
  'Messages that are being received or passed on.',
);

export type QueueSettings = InferOutput<typeof queue>;
export type LedgerSettings = InferOutput<typeof ledger>;
