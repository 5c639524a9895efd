// Turns -s, -n, -S, -N and -u into label events in the ledger. Unlike bogofilter's counts, a label cannot be
// given twice, or taken back if it was never given.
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
  readonly store: Store;
  private readonly config: Config;
  private readonly request: Request;
  private readonly maker: Maker;
  private readonly firstSerial: number;
  private readonly batch: Batch;
  private words = 0;
  private messages = 0;

  constructor(store: Store, config: Config, request: Request) {
    this.store = store;
    this.config = config;
    this.request = request;
    this.batch = new Batch(store);
    this.maker = { ...deciderFor(request.user), source: request.source ?? 'bogofilter' };
    this.firstSerial = store.state.serial;
  }

  /** A user can take back their own labels and the automatic ones, but not those of other users. */
  register(reading: Reading, { undo, label, correct }: Registration): void {
    const { maker } = this;
    const time = Date.now();
    const isUndone = (event: LabelEvent): boolean =>
      event.label === undo && (event.user === maker.user || event.source === AUTOMATIC);
    this.add(reading, (entry) => {
      const own = entry.decisions.findLast((event) => event.label && event.user === maker.user);
      if (correct && (!own || own.label === label)) return entry;
      const rest = without(entry, isUndone, time);
      return label ? withLabel(rest, { ...maker, time, label }) : rest;
    });
  }

  /** Learns from a verdict, unless the message has a label. */
  update(reading: Reading, label: Label): void {
    const event = { source: AUTOMATIC, user: this.maker.user, time: Date.now(), label };
    this.add(reading, (entry) => (labelOf(entry) ? entry : withLabel(entry, event)));
  }

  private add({ fingerprint, example }: Reading, change: (entry: Entry) => Entry): void {
    const { verbose, passThrough, update } = this.request;
    this.messages++;
    if (verbose) this.words += tokenize(example).length;
    this.batch.add({ fingerprint, example, change });
    // These two score as well, and the next verdict must know of this label.
    if (passThrough || update) this.batch.write();
  }

  async finish(): Promise<void> {
    const { store, config, firstSerial, words, messages } = this;
    this.batch.write();
    const { serial } = store.state;
    if (Math.floor(serial / EXPIRY_STEP) > Math.floor(firstSerial / EXPIRY_STEP)) {
      noteTime(store);
      expire(store, config.ledger, Date.now());
    }
    if (serial !== firstSerial) await fitIfOverdue(store, config.scoring);
    // bogofilter's own line, which has no commas in its numbers.
    const summary = `# ${words} word${words === 1 ? '' : 's'}, ${messages} message${messages === 1 ? '' : 's'}`;
    if (this.request.verbose) process.stderr.write(`${summary}\n`);
  }
}
