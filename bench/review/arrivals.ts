import { fieldValue, type Reading } from '../../src/message/example.ts';
import type { Arrival } from '../../src/store/queue.ts';

/** The message as the daemon would queue it. */
export function arrivalOf({ fingerprint, example }: Reading, time: number): Arrival {
  const [from, subject] = [fieldValue(example, 'from'), fieldValue(example, 'subject')];
  const envelope = { from: 'sender@far.test', to: ['alice@example.test'] };
  return { fingerprint, example, waiting: { time, from, subject, spamicity: 0.5, envelope } };
}
