// Messages as people name them: by a path, or by the id that the queue and the log show.

import { existsSync } from 'node:fs';
import { UserError } from '../errors.ts';
import { STANDARD_INPUT } from '../mailbox/listing.ts';
import { type NamedReading, readMailboxes } from '../mailbox/mailboxes.ts';
import { findById, storedExample } from '../store/queue.ts';
import type { Store } from '../store/store.ts';
import { remark } from './output.ts';

function storedMessage(store: Store, id: string): NamedReading {
  const fingerprint = findById(store, id);
  const example = fingerprint && storedExample(store, fingerprint);
  if (!example) throw new UserError(`${id} is neither a path nor the id of a queued or trained message`);
  return { name: id, fingerprint, example };
}

/** A file that cannot be read is reported, and sets the exit code. */
export async function* namedMessages(store: Store, names: string[]): AsyncGenerator<NamedReading> {
  const onProblem = (name: string, reason: string): void => {
    remark(`${name}: ${reason}`);
    process.exitCode = 1;
  };
  for (const name of names) {
    if (name === STANDARD_INPUT || existsSync(name))
      yield* readMailboxes([name], onProblem, { everything: true });
    else yield storedMessage(store, name);
  }
}
