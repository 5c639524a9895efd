// A task is all that is known of one message. Its result is a verdict, and what to do for each recipient.
import type { Config } from '../config/schema.ts';
import type { Label, Reading, Signals } from '../message/example.ts';
import type { Band } from '../scoring/scorer.ts';
import type { ClientNames } from '../smtp/reverse-name.ts';

export interface Envelope {
  /** The sender as it was written, without angle brackets; '' for a bounce. */
  from: string;
  /** The accepted recipients, likewise. */
  to: string[];
  /** The MAIL parameters that a release must repeat, such as `BODY=8BITMIME` and `SMTPUTF8`. */
  parameters?: string[];
  /** The address of the real client, where it is known. */
  client?: string;
  /** The client's names as Postfix had them. Without them, a release looks them up. */
  names?: ClientNames;
  helo?: string;
  /** The SASL login, for mail from one of the site's own users. */
  login?: string;
  /** The client did not wait for a reply that SMTP has it wait for. */
  isOutOfTurn?: boolean;
  /** The name of the MTA that called the milter. */
  server?: string;
}

export interface Task {
  envelope: Envelope;
  signals: Signals;
  message: Reading;
}

export interface UserLabel {
  user: string;
  label: Label;
}

export interface Verdict {
  band: Band;
  spamicity: number;
  /** Why the band does not follow from a score: a person's label, thin training, or a failure. */
  reason?: string;
}

export type Action = Config['actions']['spam'];

export interface Disposition {
  recipient: string;
  action: Action;
  /** Whether this recipient's mail may join the review queue, if it is Unsure. */
  mayQueue: boolean;
}

export interface Result {
  verdict: Verdict;
  dispositions: Disposition[];
}

/** The verdict on mail that has no score to go by. */
export function unsure(reason?: string): Verdict {
  return { band: 'Unsure', spamicity: 0.5, reason };
}
