// The one schema: it gives the configuration's types, checks, defaults and reference page.
import * as v from 'valibot';
import { actions, quarantine, queue, spool } from './sections/mail.ts';
import { milter } from './sections/milter.ts';
import { scoring } from './sections/scoring.ts';
import { smtp } from './sections/smtp.ts';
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
});

export type Config = v.InferOutput<typeof schema> & { data: string };
