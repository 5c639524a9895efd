// Turns -s, -n, -S, -N and -u into decisions in the ledger. Unlike bogofilter's counts, these cannot be
// given twice, nor taken back where they were never given.
import type { Config } from '../config/schema.ts';
import type { Label, Reading } from '../message/example.ts';
import { Batch } from '../store/batch.ts';
import { noteTime } from '../store/clock.ts';
import { type Entry, type LabelEvent, labelOf, type Maker, withLabel, without } from '../store/entry.ts';
import type { Store } from '../store/store.ts';
import { tokenize } from '../tokens/tokenize.ts';
import { expire } from '../training/expiry.ts';
import { AUTOMATIC, deciderFor } from '../training/label.ts';
import { fitIfOverdue } from '../training/model.ts';
import type { Registration, Request } from './flags.ts';

/** Expiry reads the whole ledger, so it runs once in so many changes. There may be no daemon to do it. */
const EXPIRY_STEP = 100;

export class Registrar {
  private readonly store: Store;
  private readonly maker: Maker;
  private readonly firstSerial: number;
  private readonly countsWords: boolean;
  private readonly batch: Batch;
  private words = 0;
  private messages = 0;

  constructor(store: Store, { user, source = 'bogofilter', verbose }: Request) {
    this.store = store;
    this.batch = new Batch(store);
    this.maker = { ...deciderFor(user), source };
    this.firstSerial = store.state.serial;
    this.countsWords = verbose;
  }

  /** A person takes back their own labels and the automatic ones. Those of others stand. */
  register(reading: Reading, { undo, label, correct }: Registration): void {
    const { maker } = this;
    const time = Date.now();
    const isUndone = (decision: LabelEvent): boolean =>
      decision.label === undo && (decision.user === maker.user || decision.source === AUTOMATIC);
    this.add(reading, (entry) => {
      const own = entry.decisions.findLast((decision) => decision.label && decision.user === maker.user);
      if (correct && (!own || own.label === label)) return entry;
      const rest = without(entry, isUndone, time);
      return label ? withLabel(rest, { ...maker, time, label }) : rest;
    });
  }

  /** Learns from a verdict, unless the message has a label. */
  update(reading: Reading, label: Label): void {
    const decision = { source: AUTOMATIC, user: this.maker.user, time: Date.now(), label };
    this.add(reading, (entry) => (labelOf(entry) ? entry : withLabel(entry, decision)));
  }

  private add(reading: Reading, change: (entry: Entry) => Entry): void {
    const { fingerprint, example } = reading;
    this.messages++;
    if (this.countsWords) this.words += tokenize(example).length;
    this.batch.add({ fingerprint, example, change });
  }

  flush(): void {
    this.batch.write();
  }

  async finish(config: Config): Promise<void> {
    this.flush();
    const { store, firstSerial } = this;
    const { serial } = store.state;
    if (serial === firstSerial) return;
    if (Math.floor(serial / EXPIRY_STEP) > Math.floor(firstSerial / EXPIRY_STEP)) {
      noteTime(store);
      expire(store, config.ledger, Date.now());
    }
    await fitIfOverdue(store, config.scoring);
  }

  /** What bogofilter says of a registration under -v. */
  get summary(): string {
    const { words, messages } = this;
    return `# ${words} word${words === 1 ? '' : 's'}, ${messages} message${messages === 1 ? '' : 's'}`;
  }
}
