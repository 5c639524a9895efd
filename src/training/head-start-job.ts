// The other core's side of head-start.ts. Each piece of work gives the next step.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ScoringSettings } from '../config/sections/scoring.ts';
import type { Example } from '../message/example.ts';
import { loadMethod } from '../scoring/methods.ts';
import { asStored } from '../store/amend.ts';
import { NO_ENTRY, withLabel } from '../store/entry.ts';
import { importStamps, storedImports } from '../store/imports.ts';
import {
  entryOf,
  isTrained,
  type LiveLabel,
  liveLabelOf,
  liveLabels,
  trainedExample,
} from '../store/ledger.ts';
import { readStore } from '../store/store.ts';
import { batchesOf, type Corpus, type MailBatch } from './batches.ts';
import { eventFor, type Giver } from './mailboxes.ts';

interface Setup {
  data: string;
  corpora: Corpus[];
  giver: Giver;
  /** What to fit under, if anything is to be fitted. */
  settings: ScoringSettings | undefined;
}

export type Step =
  | { type: 'batch'; batch: MailBatch }
  /** All the mail is read, and the thread opens no more cursors. */
  | { type: 'fitting' }
  /** `basis` is the training that the model stands for. */
  | { type: 'model'; model: Uint8Array; basis: { labels: Map<string, LiveLabel>; imports: unknown } };

async function* steps({ data, corpora, giver, settings }: Setup): AsyncGenerator<Step, undefined> {
  const method = settings && (await loadMethod(settings.scorer));
  const store = readStore(data);
  const imports = importStamps(store);
  const fitting = method?.startFit?.(storedImports(store));
  const labels = new Map<string, LiveLabel>();
  function add(fingerprint: string, live: LiveLabel, example: Example): void {
    labels.set(fingerprint, live);
    fitting?.add({ ...live, fingerprint, example, repeats: 1 });
  }

  // The ledger keeps a message's first example, so for mail that it has, only the new label is noted.
  const relabelled = new Map<string, LiveLabel>();
  for await (const batch of batchesOf(corpora)) {
    for (const reading of fitting ? batch.readings : []) {
      const { fingerprint } = reading;
      const isKnown = labels.has(fingerprint) || isTrained(store, fingerprint);
      const entry = isKnown ? entryOf(store, fingerprint) : NO_ENTRY;
      const live = liveLabelOf(withLabel(entry, eventFor(giver, batch, reading.name))) as LiveLabel;
      if (isKnown) relabelled.set(fingerprint, live);
      else add(fingerprint, live, asStored(store, reading));
    }
    store.refresh();
    yield { type: 'batch', batch };
  }
  const stored = fitting ? liveLabels(store) : [];
  yield { type: 'fitting' };
  // The pool sends that step only once this thread is free for a moment.
  await nextTurn();

  if (!settings || !fitting) return;
  for (const [fingerprint, label] of stored) {
    if (!labels.has(fingerprint))
      add(fingerprint, relabelled.get(fingerprint) ?? label, trainedExample(store, fingerprint) as Example);
  }
  yield { type: 'model', model: fitting.finish(settings), basis: { labels, imports } };
}

export function start(setup: Setup): () => Promise<Step | undefined> {
  const all = steps(setup);
  return async () => (await all.next()).value;
}
