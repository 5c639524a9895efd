// What happens to a message, for each of its recipients. All here is pure, and never fails.
import type { Config } from '../config/schema.ts';
import { addressForms } from './labels.ts';
import type { Action, Disposition, Envelope, Verdict } from './task.ts';

const MILDEST_FIRST: Action[] = ['tag', 'quarantine', 'reject'];

/** Mail from the site's own users passes without a verdict. */
export function isExempt(envelope: Envelope, config: Config): boolean {
  return Boolean(envelope.login) && !config.milter.filter_authenticated;
}

/** Whether `listed` has the recipient's address, with or without its `+` extension, or its `@domain`. */
export function isListed(recipient: string, listed: string[]): boolean {
  if (listed.length === 0) return false;
  const [address, plain] = addressForms(recipient);
  const forms = [address, plain, address.slice(address.lastIndexOf('@'))];
  return listed.some((entry) => forms.includes(entry.toLowerCase()));
}

function actionFor({ band, reason }: Verdict, { actions }: Config): Action {
  if (band === 'Spam') return actions.spam;
  // Mail that is Unsure because it could not be scored is always passed on.
  return band === 'Unsure' && !reason ? actions.unsure : 'tag';
}

export function dispositionsFor({ to }: Envelope, verdict: Verdict, config: Config): Disposition[] {
  const { max_count, exclude_recipients } = config.queue;
  return to.map((recipient) => ({
    recipient,
    action: actionFor(verdict, config),
    mayQueue: max_count > 0 && !isListed(recipient, exclude_recipients),
  }));
}

/** A listener passes a message on or turns it away as a whole, so the mildest action serves all recipients. */
export function sharedAction(dispositions: Disposition[]): Action {
  return MILDEST_FIRST.find((mild) => dispositions.some(({ action }) => action === mild)) ?? 'tag';
}
