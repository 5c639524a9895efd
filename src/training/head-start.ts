// While a command writes much training, another core reads the mail ahead of it, and fits the model that the
// ledger should give at the end. That model is used only if the ledger does come out so; else the fit stays due.
import { on } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import { Worker } from 'node:worker_threads';
import type { Config } from '../config/schema.ts';
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { STANDARD_INPUT } from '../mailbox/listing.ts';
import type { Parcel } from '../mailbox/parcels.ts';
import type { Label } from '../message/example.ts';
import { settingsInForce } from '../store/applied.ts';
import { importStamps } from '../store/imports.ts';
import { liveLabels } from '../store/ledger.ts';
import type { Store } from '../store/store.ts';
import type { Pile } from './mailboxes.ts';
import { isFitDue, switchModel } from './model.ts';

/** Less mail than this is read before a thread has started and warmed up. */
const WORTH_A_THREAD = { files: 1500, bytes: 10_000_000 };

export interface Order {
  data: string;
  piles: Pile[];
  /** What to fit under, if anything is to be fitted. */
  settings: ScoringSettings | undefined;
  /** Its one number is how many parcels have been taken. */
  taken: Int32Array;
}

/** A model, with what it was derived from. */
export interface Foreseen {
  model: Uint8Array;
  labels: Map<string, Label>;
  imports: ReturnType<typeof importStamps>;
}

export function isWorthAThread(files: string[]): boolean {
  if (files.includes(STANDARD_INPUT)) return false;
  if (files.length >= WORTH_A_THREAD.files) return true;
  return (
    files.reduce((sum, file) => sum + (existsSync(file) ? statSync(file).size : 0), 0) >= WORTH_A_THREAD.bytes
  );
}

export class HeadStart {
  private readonly store: Store;
  private readonly order: Order;
  private readonly worker: Worker;
  /** The parcels, if there are piles, and then null; that the ledger is listed; what was foreseen, or null. */
  private readonly notes: AsyncIterator<unknown[]>;
  private listed: Promise<unknown> | undefined;

  /** Gives none on a machine with one core. */
  static for(store: Store, { data, scoring }: Config, piles: Pile[], fits = true): HeadStart | undefined {
    if (availableParallelism() < 2) return undefined;
    const settings = fits ? settingsInForce(store, scoring) : undefined;
    return new HeadStart(store, { data, piles, settings, taken: new Int32Array(new SharedArrayBuffer(4)) });
  }

  private constructor(store: Store, order: Order) {
    this.store = store;
    this.order = order;
    this.worker = new Worker(new URL('./head-start.worker.js', import.meta.url), { workerData: order });
    this.notes = on(this.worker, 'message');
    this.worker.unref();
  }

  /** The thread keeps the process alive only for as long, so that a command that fails can end. */
  private async next<Note>(): Promise<Note | undefined> {
    this.worker.ref();
    const { value } = await this.notes.next();
    this.worker.unref();
    return value?.[0] ?? undefined;
  }

  private untilListed(): Promise<unknown> {
    this.listed ??= this.next();
    return this.listed;
  }

  /** The mail of the piles, as `parcelsOf` gives it. */
  async *parcels(): AsyncGenerator<Parcel> {
    for (let parcel = await this.next<Parcel>(); parcel; parcel = await this.next<Parcel>()) {
      Atomics.add(this.order.taken, 0, 1);
      Atomics.notify(this.order.taken, 0);
      yield parcel;
    }
  }

  /** To be called once all the parcels are written. */
  async switchToModel(): Promise<void> {
    const { store } = this;
    const { settings } = this.order;
    if (!settings || !isFitDue(store, settings)) return;
    // Read while the other core still works. Should the ledger move on meanwhile, the serial shows it.
    const { serial } = store.state;
    const actual = { labels: liveLabels(store), imports: importStamps(store) };
    await this.untilListed();
    const foreseen = await this.next<Foreseen>();
    if (!foreseen) return;
    const { model, ...basis } = foreseen;
    if (isDeepStrictEqual(basis, actual)) switchModel(store, { settings, serial, model });
  }

  /** Likewise. To end the thread while it opens the store or a cursor would abort the process. */
  async stop(): Promise<void> {
    await this.untilListed();
    void this.worker.terminate();
  }
}
