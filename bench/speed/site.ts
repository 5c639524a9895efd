// A site in mid-life, for the commands that look after one: a trained store, mail that waits for review,
// and mail that is held.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CorpusFile } from '../../scripts/corpus.ts';
import { loadConfig } from '../../src/config/load.ts';
import { readMessage } from '../../src/message/reader.ts';
import { Quarantine } from '../../src/quarantine/maildir.ts';
import { enqueue, idOf } from '../../src/store/queue.ts';
import { openStore, storeFile } from '../../src/store/store.ts';
import { arrivalOf } from '../review/arrivals.ts';
import { trainOurs } from './commands.ts';
import { asSent, copyOf, deal, type Folders, layOut } from './corpora.ts';
import { type Run, scratch, timed } from './measure.ts';

/** Side by side, they share their waits for the disk. */
const HELD_AT_ONCE = 100;

export interface Site {
  data: string;
  /** The mail that trained it. */
  training: Folders;
  /** The id of one message in the queue, and those of all that is held. */
  queued: string;
  held: string[];
}

/** Trains `examples` messages, and queues and holds `others`. */
export async function siteOf(files: CorpusFile[], examples: number, others: number): Promise<Site> {
  const { train, test } = deal(files);
  const [data, training] = [scratch(), layOut(train, examples)];
  trainOurs(data, training);

  const config = await loadConfig({ data });
  const quarantine = new Quarantine(config);
  const held: string[] = [];
  const store = openStore(data);
  const messages = Array.from({ length: others }, (_, n) => {
    const at = n % test.length;
    const bytes = copyOf(asSent(test[at]), 1 + Math.floor(n / test.length), at);
    return { bytes, arrival: arrivalOf(readMessage(bytes), Date.now() - n) };
  });
  const arrivals = messages.map(({ arrival }) => arrival);
  enqueue(store, arrivals, config.queue, Date.now());
  await store.close();
  while (messages.length > 0) {
    const holding = messages
      .splice(0, HELD_AT_ONCE)
      .map(({ bytes, arrival: { waiting, fingerprint } }) =>
        quarantine.hold([bytes], { ...waiting, fingerprint, band: 'Spam' }),
      );
    held.push(...(await Promise.all(holding)));
  }
  return { data, training, queued: idOf(arrivals[0].fingerprint), held };
}

/** Runs a command that changes a store on a copy of it, so that each run meets the same one. */
export function onCopy(data: string, run: (copy: string) => Run): Run {
  const copy = scratch();
  cpSync(storeFile(data), storeFile(copy));
  // Or the command's first commit would wait for the whole copy to reach the disk.
  timed(['sync', storeFile(copy)]);
  const result = run(copy);
  rmSync(copy, { recursive: true });
  return result;
}

/** Writes the files as one mbox, and gives its path. */
export function mboxOf(paths: string[]): string {
  const file = join(scratch(), 'mbox');
  for (const path of paths) {
    const text = readFileSync(path, 'latin1')
      .replace(/^From .*\n/, '')
      .replace(/^From /gm, '>From ');
    writeFileSync(file, `From sender@far.test Thu Jan  1 00:00:00 2026\n${text.trimEnd()}\n\n`, {
      encoding: 'latin1',
      flag: 'a',
    });
  }
  return file;
}
