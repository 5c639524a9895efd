// Speeds up a large `train` or `rebuild`. While the command writes, another thread reads the mail ahead of it and
// fits the model that the finished ledger should give. If the ledger turns out differently, the command fits again.
import { existsSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../config/schema.ts';
import type { ScoringSettings } from '../config/sections/scoring.ts';
import type { Pool } from '../jobs/pool.ts';
import { STANDARD_INPUT } from '../mailbox/listing.ts';
import { loadMethod } from '../scoring/methods.ts';
import { settingsInForce } from '../store/applied.ts';
import { importStamps } from '../store/imports.ts';
import { liveLabels } from '../store/ledger.ts';
import type { Store } from '../store/store.ts';
import type { Corpus, MailBatch } from './batches.ts';
import type { Step } from './head-start-job.ts';
import type { Giver } from './mailboxes.ts';
import { adoptModel, isFitDue } from './model.ts';

/** Less mail than this is read before a thread has started and warmed up. */
const WORTH_A_THREAD = { files: 1500, bytes: 10_000_000 };
/** How many steps the thread may be ahead: about as much mail as one transaction takes. */
const STEPS_AHEAD = 60;

export function isWorthAThread(files: string[]): boolean {
  if (files.includes(STANDARD_INPUT)) return false;
  if (files.length >= WORTH_A_THREAD.files) return true;
  return (
    files.reduce((sum, file) => sum + (existsSync(file) ? statSync(file).size : 0), 0) >= WORTH_A_THREAD.bytes
  );
}

export class HeadStart {
  private readonly store: Store;
  private readonly settings: ScoringSettings | undefined;
  private readonly pool: Pool<'headStart'>;
  private readonly steps: Promise<Step | undefined>[] = [];
  private isFitting = false;

  /** Gives none on a machine with one core. */
  static async for(
    store: Store,
    { data, scoring }: Config,
    corpora: Corpus[],
    giver: Giver = { maker: { user: '' } },
    fits = true,
  ): Promise<HeadStart | undefined> {
    if (availableParallelism() < 2) return undefined;
    const settings = fits ? settingsInForce(store, scoring) : undefined;
    const { Pool } = await import('../jobs/pool.ts');
    return new HeadStart(store, settings, new Pool('headStart', { data, corpora, giver, settings }, 1));
  }

  private constructor(store: Store, settings: ScoringSettings | undefined, pool: Pool<'headStart'>) {
    this.store = store;
    this.settings = settings;
    this.pool = pool;
    while (this.steps.length < STEPS_AHEAD) this.ask();
  }

  private ask(): void {
    const step = this.pool.run(undefined);
    // `stop` fails the steps that nobody waits for.
    step.catch(() => {});
    this.steps.push(step);
  }

  /** The mail of the corpora, as `batchesOf` gives it. */
  async *batches(): AsyncGenerator<MailBatch> {
    while (!this.isFitting) {
      this.ask();
      const step = await this.steps.shift();
      if (step?.type === 'batch') yield step.batch;
      else this.isFitting = true;
    }
  }

  private async untilFitting(): Promise<void> {
    for await (const _ of this.batches());
  }

  /** To be called once all the batches are written. */
  async switchToModel(): Promise<void> {
    const { store, settings } = this;
    if (!settings || !isFitDue(store, settings)) return;
    // Read while the other core still works. Should the ledger move on meanwhile, the serial shows it.
    const { serial } = store.state;
    const actual = { labels: liveLabels(store), imports: importStamps(store) };
    await this.untilFitting();
    const step = await this.steps[0];
    if (step?.type === 'model' && isDeepStrictEqual(step.basis, actual))
      adoptModel(store, await loadMethod(settings.scorer), { settings, serial, model: step.model });
  }

  /** Ends the thread as soon as that is safe, without waiting for its fit. */
  async stop(): Promise<void> {
    await this.untilFitting();
    void this.pool.destroy();
  }
}
