// Reads a big message in small steps, so that other mail moves meanwhile. It fails only if `chunks` does.
import type { Reading } from '../message/example.ts';
import { MessageReader } from '../message/reader.ts';
import { waitTurn } from '../net/turns.ts';

const STEP_BYTES = 64 * 1024;

/** A reader takes up to a megabyte outside the spool's budget, so only a few are at work at once. */
let freeReaders = 8;
const waiting: (() => void)[] = [];

export async function readInTurns(chunks: Iterable<Buffer>): Promise<Reading> {
  if (--freeReaders < 0) await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    const reader = new MessageReader();
    let step = 0;
    for (const chunk of chunks) {
      reader.write(chunk);
      step += chunk.length;
      if (step < STEP_BYTES) continue;
      await new Promise<void>((resolve) => waitTurn(step, resolve));
      step = 0;
    }
    return reader.end();
  } finally {
    freeReaders++;
    waiting.shift()?.();
  }
}
