// The one schema: it gives the configuration's types, checks, defaults and reference page.
import * as v from 'valibot';
import { cluster } from './sections/cluster.ts';
import { log, metrics } from './sections/daemon.ts';
import { folders, imap } from './sections/folders.ts';
import { milter, smtp } from './sections/listeners.ts';
import { actions, ledger, quarantine, queue, spool } from './sections/mail.ts';
import { digest, web } from './sections/review.ts';
import { scoring } from './sections/scoring.ts';
import { text, unset } from './setting.ts';

export const schema = v.strictObject({
  data: unset(text, 'The data folder (`--data`).'),
  smtp,
  milter,
  actions,
  quarantine,
  queue,
  spool,
  scoring,
  ledger,
  folders,
  imap,
  web,
  digest,
  cluster,
  metrics,
  log,
});

export type Settings = v.InferOutput<typeof schema>;

/** The settings in force, with the data folder worked out and the file that they came from, if any. */
export type Config = Settings & { data: string; file: string | undefined };
