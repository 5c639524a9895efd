// The queue as a person works through it, for the page, the terminal and the digest. It follows the store,
// and scores what waits again after each change to the model. Long work goes on in short slices between
// other calls, so each call answers at once, from what is ready. Never on the thread that serves mail.

import type { Config } from '../config/schema.ts';
import { Classifier } from '../filter/classifier.ts';
import { fieldValue, type Label, type Reading } from '../message/example.ts';
import { QuarantineIndex } from '../quarantine/quarantine-index.ts';
import type { Scorer } from '../scoring/scorer.ts';
import { trainedExample } from '../store/ledger.ts';
import { enqueue, queuedExample, queuedFingerprints, queueEntry } from '../store/queue.ts';
import type { Store } from '../store/store.ts';
import type { Waiting } from '../store/tables.ts';
import { forget } from '../training/forget.ts';
import { labelMessages } from '../training/label.ts';
import { Backlog, type Group, type Item } from './groups.ts';
import { matching } from './search.ts';

export const SOURCE = 'review';

const SLICE_MS = 8;
/** Between slices. An answer takes many turns of the event loop, and must not wait a slice for each. */
const REST_MS = 4;
/** A queue of the usual length is worth a moment's wait, to have all of it in order at once. */
const SHORT_QUEUE = 200;
const SHORT_QUEUE_MS = 200;
/** How many labels one transaction takes. */
const LABELS_AT_ONCE = 10;
/** The groups that a person may reach next, which are scored again before all others. */
const FIRST_GROUPS = 100;
const MOST_SHELVED = 20_000;

/** For a message whose envelope was not kept. */
function waitingOf({ example }: Reading): Waiting {
  const [from, subject] = [fieldValue(example, 'from'), fieldValue(example, 'subject')];
  return { time: Date.now(), from, subject, spamicity: 0.5, envelope: { from: '', to: [] } };
}

export class ReviewQueue {
  config: Config;
  readonly classifier: Classifier;
  readonly store: Store;
  readonly quarantine: QuarantineIndex;
  readonly backlog = new Backlog();
  private readonly onError: (error: unknown) => void;
  /** The work that is left, by fingerprint. The two lists are taken from their ends. */
  private readonly unwritten = new Map<string, { label: Label; user: string }>();
  private unread: string[] = [];
  private stale: Item[] = [];
  /** The envelopes of what was labelled here, which the ledger does not keep and an undo needs. */
  private readonly shelved = new Map<string, Waiting>();
  private scored: { scorer?: Scorer; serial?: number; round: number } = { round: 0 };
  private later: NodeJS.Timeout | undefined;

  /** `onError` is told of a failure in work that no call waits for. */
  constructor(store: Store, config: Config, onError: (error: unknown) => void) {
    this.store = store;
    this.config = config;
    this.onError = onError;
    this.classifier = new Classifier(store);
    this.quarantine = new QuarantineIndex(store, () => this.config);
  }

  /** How many messages have yet to be trained, read, or scored again. */
  get work(): { training: number; reading: number; scoring: number } {
    return { training: this.unwritten.size, reading: this.unread.length, scoring: this.stale.length };
  }

  /** Notes what has changed in the store, and starts on it. It must have run before anything is asked. */
  async refresh(): Promise<void> {
    await this.classifier.update(this.config.scoring);
    this.quarantine.refreshIfOld();
    const waiting = new Set(queuedFingerprints(this.store));
    for (const { fingerprint } of this.backlog.items()) {
      if (!waiting.delete(fingerprint)) this.backlog.remove(fingerprint);
    }
    this.unread = [...waiting].filter((fingerprint) => !this.unwritten.has(fingerprint));

    const { scorer } = this.classifier;
    const { serial } = this.store.state;
    if (scorer !== this.scored.scorer || serial !== this.scored.serial) {
      this.scored = { scorer, serial, round: this.scored.round + 1 };
      const first = new Set(this.groups().slice(0, FIRST_GROUPS).flat());
      // Then the longest unscored, so that a run of quick labels starves none.
      const rest = [...this.backlog.items()].filter((item) => !first.has(item));
      rest.sort((a, b) => a.round - b.round);
      this.stale = [...first, ...rest].reverse();
    }
    this.workFor(waiting.size + this.backlog.size <= SHORT_QUEUE ? SHORT_QUEUE_MS : SLICE_MS);
  }

  /** Does all the work that is left, at once. */
  async settle(): Promise<void> {
    this.flush();
    await this.refresh();
    this.workFor(Infinity);
  }

  /** What is worth asking about, best first. Mail that is held stays so until someone lets it go. */
  groups(search = ''): Group[] {
    const matches = matching(search);
    return this.backlog.groups((item) => this.isOpen(item) && matches(item));
  }

  /** What the filter has become sure of since it came. */
  sureGroups(search = ''): Group[] {
    const matches = matching(search);
    return this.backlog.groups((item) => !this.isOpen(item) && matches(item));
  }

  isOpen(item: Item): boolean {
    if (item.band === 'Unsure' || item.isRecalled) return true;
    return item.band === 'Ham' && this.quarantine.copiesOf(item.fingerprint).length > 0;
  }

  /** Trains those that still wait, and gives them. Of a large group, the rest are written within moments. */
  label(fingerprints: string[], label: Label, user: string): string[] {
    const waiting = [...new Set(fingerprints)].filter((each) => queueEntry(this.store, each));
    this.write(waiting.slice(0, LABELS_AT_ONCE), label, user);
    for (const fingerprint of waiting.slice(LABELS_AT_ONCE)) this.unwritten.set(fingerprint, { label, user });
    for (const fingerprint of waiting) this.backlog.remove(fingerprint);
    this.workLater();
    return waiting;
  }

  /** Takes back what `source` said of the messages, in `run` if given, and gives how many. What was reviewed waits again. */
  async undo(fingerprints: string[], source = SOURCE, run?: string): Promise<number> {
    const { store } = this;
    const spared = source === SOURCE ? fingerprints.filter((each) => this.unwritten.delete(each)) : [];
    const forgotten = store.write(() => {
      const arrivals = (source === SOURCE ? fingerprints : []).flatMap((fingerprint) => {
        const example = trainedExample(store, fingerprint);
        return example ? { fingerprint, example } : [];
      });
      const changed = forget(store, { fingerprints, source, run });
      const isChanged = new Set(changed.map(({ fingerprint }) => fingerprint));
      const returning = arrivals
        .filter(({ fingerprint }) => isChanged.has(fingerprint))
        .map((reading) => ({
          ...reading,
          waiting: this.shelved.get(reading.fingerprint) ?? waitingOf(reading),
        }));
      enqueue(store, returning, this.config.queue, Date.now());
      return [...isChanged];
    });
    await this.classifier.update(this.config.scoring);
    for (const fingerprint of [...spared, ...forgotten]) this.read(fingerprint, true);
    return spared.length + forgotten.length;
  }

  /** Puts messages last, or back in their place. */
  skip(fingerprints: string[], isSkipped: boolean): void {
    const skippedAt = isSkipped ? Date.now() : 0;
    for (const fingerprint of fingerprints) {
      const item = this.backlog.get(fingerprint);
      if (item) item.skippedAt = skippedAt;
    }
  }

  /** Writes the labels that are still to be written, and stops the rest of the work. */
  close(): void {
    clearTimeout(this.later);
    this.later = undefined;
    this.flush();
  }

  private flush(): void {
    while (this.unwritten.size > 0) this.writeSome();
  }

  private write(fingerprints: string[], label: Label, user: string): void {
    const { queue, queueExamples } = this.store.tables;
    const readings = fingerprints.flatMap((fingerprint) => {
      const example = queueExamples.get(fingerprint);
      if (!example) return [];
      this.shelved.set(fingerprint, queue.get(fingerprint) as Waiting);
      return { fingerprint, example };
    });
    for (const oldest of this.shelved.keys()) {
      if (this.shelved.size <= MOST_SHELVED) break;
      this.shelved.delete(oldest);
    }
    labelMessages(this.store, readings, label, { source: SOURCE, user });
  }

  /** If it fails, the messages are simply still waiting. */
  private writeSome(): void {
    const [[, first]] = this.unwritten;
    const batch: string[] = [];
    for (const [fingerprint, { label, user }] of this.unwritten) {
      if (batch.length === LABELS_AT_ONCE || label !== first.label || user !== first.user) break;
      batch.push(fingerprint);
      this.unwritten.delete(fingerprint);
    }
    this.write(batch, first.label, first.user);
  }

  private read(fingerprint: string, isRecalled = false): void {
    const waiting = queueEntry(this.store, fingerprint);
    const example = queuedExample(this.store, fingerprint);
    if (!waiting || !example || this.backlog.get(fingerprint)) return;
    const { band, spamicity } = this.classifier.score(example);
    const { round } = this.scored;
    this.backlog.add({ ...waiting, fingerprint, band, spamicity, round, isRecalled }, example);
  }

  private score(item: Item): void {
    const example = queuedExample(this.store, item.fingerprint);
    if (!example) return;
    const { band, spamicity } = this.classifier.score(example);
    Object.assign(item, { band, spamicity, round: this.scored.round });
  }

  private workFor(ms: number): void {
    const deadline = performance.now() + ms;
    while (performance.now() < deadline) {
      if (this.unwritten.size > 0) this.writeSome();
      else if (this.unread.length > 0) this.read(this.unread.pop() as string);
      else if (this.stale.length > 0) this.score(this.stale.pop() as Item);
      else return;
    }
    this.workLater();
  }

  private workLater(): void {
    this.later ??= setTimeout(() => {
      this.later = undefined;
      try {
        this.workFor(SLICE_MS);
      } catch (error) {
        this.onError(error);
      }
    }, REST_MS);
  }
}
