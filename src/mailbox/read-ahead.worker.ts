import { parentPort, workerData } from 'node:worker_threads';
import { textLength } from '../message/example.ts';
import { parcelsOf } from './parcels.ts';
import type { Order } from './read-ahead.ts';

/** How much may wait to be taken: about what one transaction of training takes in. */
const MOST_AHEAD = { parcels: 60, chars: 32_000_000 };

async function send({ files, taken }: Order): Promise<void> {
  // For each parcel, how much text was sent before it.
  const charsBefore = [0];
  for await (const parcel of parcelsOf(files)) {
    parentPort?.postMessage(parcel);
    const sent = charsBefore.length;
    const chars = parcel.readings.reduce(
      (sum, { example }) => sum + textLength(example),
      charsBefore[sent - 1],
    );
    charsBefore.push(chars);
    for (let done = Atomics.load(taken, 0); ; done = Atomics.load(taken, 0)) {
      if (sent - done < MOST_AHEAD.parcels && chars - charsBefore[done] < MOST_AHEAD.chars) break;
      Atomics.wait(taken, 0, done);
    }
  }
  parentPort?.postMessage(null);
}

void send(workerData as Order);
