// Labels all the mail under some paths, in short transactions. What is done stays done, so an
// interrupted run resumes by being run again. The caller fits the model.
import { dirname, resolve } from 'node:path';
import { listMailFiles, STANDARD_INPUT } from '../mailbox/listing.ts';
import type { OnProblem } from '../mailbox/problem.ts';
import type { Label } from '../message/example.ts';
import { Batch } from '../store/batch.ts';
import { type LabelEvent, type Maker, withLabel } from '../store/entry.ts';
import type { Store } from '../store/store.ts';
import { batchesOf, type Corpus, type MailBatch } from './batches.ts';

export interface Trained {
  spam: number;
  ham: number;
  /** How many of those had the other label before. */
  relabelled: number;
  /** Messages that had this label already. */
  known: number;
}

/** Who gives the labels of a run. */
export interface Giver {
  maker: Omit<Maker, 'source'>;
  /** By default, `train:` and the place that the mail came from. */
  source?: string;
}

export interface TrainingRun extends Giver {
  /** The mail of the corpora, where another thread reads it. */
  batches?: AsyncIterable<MailBatch>;
  onProblem: OnProblem;
  onProgress(files: number, messages: number): void;
}

/** Throws before anything is read if a path does not exist. */
export function listCorpora(paths: Partial<Record<Label, string[]>>, onProblem: OnProblem): Corpus[] {
  return (['spam', 'ham'] as const).flatMap((label) =>
    (paths[label] ?? []).map((path) => ({ path, label, files: listMailFiles([path], onProblem, { label }) })),
  );
}

/** Single messages count towards their folder, or `*.eml` would make a source of each. */
export function sourceOf(path: string, name: string): string {
  if (path === STANDARD_INPUT) return 'train:-';
  return `train:${resolve(name === path ? dirname(path) : path)}`;
}

export function eventFor(
  giver: Giver,
  { path, label }: MailBatch,
  name: string,
): LabelEvent & { label: Label } {
  return { ...giver.maker, source: giver.source ?? sourceOf(path, name), time: Date.now(), label };
}

export async function trainCorpora(store: Store, corpora: Corpus[], run: TrainingRun): Promise<Trained> {
  const trained: Trained = { spam: 0, ham: 0, relabelled: 0, known: 0 };
  const writes = new Batch(store, (amended) => {
    for (const { before, after } of amended) {
      trained[after && after !== before ? after : 'known']++;
      if (before && after !== before) trained.relabelled++;
    }
  });

  let messages = 0;
  for await (const batch of run.batches ?? batchesOf(corpora)) {
    const { readings, problems, filesDone } = batch;
    for (const problem of problems) run.onProblem(...problem);
    for (const { fingerprint, example, name } of readings) {
      const event = eventFor(run, batch, name);
      writes.add({ fingerprint, example, change: (entry) => withLabel(entry, event) });
    }
    messages += readings.length;
    run.onProgress(filesDone, messages);
  }
  writes.write();
  return trained;
}
