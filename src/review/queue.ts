// The review queue, for the page, the terminal and the digest. It follows the store, and scores the queued
// mail again after each change to the model. Long work runs in short slices in the background, so each call
// answers at once with what is ready. It writes to the store, so it must not run where mail is served.
import type { Config } from '../config/schema.ts';
import { Classifier } from '../filter/classifier.ts';
import { type Example, fieldValue, type Label } from '../message/example.ts';
import { QuarantineIndex } from '../quarantine/quarantine-index.ts';
import type { Scorer } from '../scoring/scorer.ts';
import { trainedExample } from '../store/ledger.ts';
import { type Arrival, enqueue, queuedExample, queuedFingerprints, queueEntry } from '../store/queue.ts';
import type { Store } from '../store/store.ts';
import type { Waiting } from '../store/tables.ts';
import { forget } from '../training/forget.ts';
import { labelMessages } from '../training/label.ts';
import { Backlog, type Group, type Item } from './groups.ts';
import { matching } from './search.ts';

/** The source of the labels that are given here. */
export const SOURCE = 'review';

/** `open` mail needs a label. The filter has become `sure` of the rest since it arrived. */
export type ReviewStatus = 'open' | 'sure';

const SLICE_MS = 8;
/** The pause between slices. A request takes many turns of the event loop, and must not wait a slice for each. */
const REST_MS = 4;
/** A queue this short gets a longer first slice, so that its first listing is complete. */
const SHORT_QUEUE = 200;
const SHORT_QUEUE_MS = 200;
/** How many labels one transaction takes. */
const LABELS_AT_ONCE = 10;
/** The groups that a person may reach next, which are scored again before all others. */
const FIRST_GROUPS = 100;
const MOST_ENVELOPES = 20_000;

/** A queue entry for a message whose envelope was not kept. */
function waitingOf(example: Example): Waiting {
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
  private readonly envelopes = new Map<string, Waiting>();
  /** What the scores were last based on. `round` counts the changes to it. */
  private scored: { scorer?: Scorer; serial?: number; round: number } = { round: 0 };
  private timer: NodeJS.Timeout | undefined;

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

  /** Finds what has changed in the store, and starts work on it. Call it before the first listing. */
  async refresh(): Promise<void> {
    await this.classifier.update(this.config.scoring);
    this.quarantine.refreshIfOld();
    const waiting = new Set(queuedFingerprints(this.store));
    for (const fingerprint of this.backlog.items.keys()) {
      if (!waiting.delete(fingerprint)) this.backlog.remove(fingerprint);
    }
    this.unread = [...waiting].filter((fingerprint) => !this.unwritten.has(fingerprint));

    const { scorer } = this.classifier;
    const { serial } = this.store.state;
    if (scorer !== this.scored.scorer || serial !== this.scored.serial) {
      this.scored = { scorer, serial, round: this.scored.round + 1 };
      const first = new Set(this.groups().slice(0, FIRST_GROUPS).flat());
      // Then the oldest scores, so that every message gets its turn even if labels come quickly.
      const rest = [...this.backlog.items.values()].filter((item) => !first.has(item));
      rest.sort((a, b) => a.round - b.round);
      this.stale = [...first, ...rest].reverse();
    }
    this.workFor(waiting.size + this.backlog.items.size <= SHORT_QUEUE ? SHORT_QUEUE_MS : SLICE_MS);
  }

  /** Does all the work that is left, at once. */
  async settle(): Promise<void> {
    this.flush();
    await this.refresh();
    this.workFor(Infinity);
  }

  /** The groups with this status that match the search, those that would teach most first. */
  groups(search = '', status: ReviewStatus = 'open'): Group[] {
    const matches = matching(search);
    return this.backlog.groups((item) => this.statusOf(item) === status && matches(item));
  }

  /** Held mail that has become Ham stays open, since its recipients do not have it yet. */
  statusOf({ band, isUndone, fingerprint }: Item): ReviewStatus {
    const isHeldHam = band === 'Ham' && this.quarantine.copiesOf(fingerprint).length > 0;
    return band === 'Unsure' || isUndone || isHeldHam ? 'open' : 'sure';
  }

  /** Labels those that are still queued, and returns them. Past the first few, they are written in the background. */
  label(fingerprints: string[], label: Label, user: string): string[] {
    const waiting = [...new Set(fingerprints)].filter((each) => queueEntry(this.store, each));
    this.write(waiting.slice(0, LABELS_AT_ONCE), label, user);
    for (const fingerprint of waiting.slice(LABELS_AT_ONCE)) this.unwritten.set(fingerprint, { label, user });
    for (const fingerprint of waiting) this.backlog.remove(fingerprint);
    this.workLater();
    return waiting;
  }

  /** Takes back the labels from `source`, in `run` if given, and returns how many. Reviewed mail is queued again. */
  async undo(fingerprints: string[], source = SOURCE, run?: string): Promise<number> {
    const { store } = this;
    const reviewed = source === SOURCE ? fingerprints : [];
    const undone = reviewed.filter((each) => this.unwritten.delete(each));
    store.write(() => {
      // Read first, since forgetting erases them.
      const examples = new Map(reviewed.map((each) => [each, trainedExample(store, each)]));
      const returning: Arrival[] = [];
      for (const { fingerprint } of forget(store, { fingerprints, source, run })) {
        undone.push(fingerprint);
        const example = examples.get(fingerprint);
        if (!example) continue;
        const waiting = this.envelopes.get(fingerprint) ?? waitingOf(example);
        returning.push({ fingerprint, example, waiting });
      }
      enqueue(store, returning, this.config.queue, Date.now());
    });
    await this.classifier.update(this.config.scoring);
    for (const fingerprint of undone) this.read(fingerprint, true);
    return undone.length;
  }

  /** Puts messages last, or back in their place. */
  skip(fingerprints: string[], isSkipped: boolean): void {
    const skippedAt = isSkipped ? Date.now() : 0;
    for (const fingerprint of fingerprints) {
      const item = this.backlog.items.get(fingerprint);
      if (item) item.skippedAt = skippedAt;
    }
  }

  /** Writes the labels that are still to be written, and stops the rest of the work. */
  close(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.flush();
  }

  private flush(): void {
    while (this.unwritten.size > 0) this.writeSome();
  }

  private write(fingerprints: string[], label: Label, user: string): void {
    const readings = fingerprints.flatMap((fingerprint) => {
      const example = queuedExample(this.store, fingerprint);
      if (!example) return [];
      this.envelopes.set(fingerprint, queueEntry(this.store, fingerprint) as Waiting);
      return { fingerprint, example };
    });
    for (const oldest of this.envelopes.keys()) {
      if (this.envelopes.size <= MOST_ENVELOPES) break;
      this.envelopes.delete(oldest);
    }
    labelMessages(this.store, readings, label, { source: SOURCE, user });
  }

  /** If it fails, the messages stay in the queue. */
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

  private read(fingerprint: string, isUndone = false): void {
    const waiting = queueEntry(this.store, fingerprint);
    const example = queuedExample(this.store, fingerprint);
    if (!waiting || !example || this.backlog.items.get(fingerprint)) return;
    const { band, spamicity } = this.classifier.score(example);
    const { round } = this.scored;
    this.backlog.add({ ...waiting, fingerprint, band, spamicity, round, isUndone }, example);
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
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      try {
        this.workFor(SLICE_MS);
      } catch (error) {
        this.onError(error);
      }
    }, REST_MS);
  }
}
