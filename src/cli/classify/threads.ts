// Shares a long list of files between this thread and a pool, and gives the reports in the order of the files.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Classifier } from '../../filter/classifier.ts';
import { Pool } from '../../jobs/pool.ts';
import type { ScoreFlags } from '../classifier.ts';
import type { Call } from '../command.ts';
import { type Report, start } from './job.ts';

/** Few enough that the threads end together, and enough that handing over costs little. */
const SHARE_FILES = 100;
/** So many shares wait for each thread of the pool, since this one hands out none while it scores. */
const SHARES_AHEAD = 3;

export async function reportOnThreads(
  files: string[],
  setup: Call<ScoreFlags>,
  classifier: Classifier,
  threads: number,
  take: (report: Report) => void,
): Promise<void> {
  const pool = new Pool('classify', setup, threads - 1);
  const done: Report[][] = [];
  let [next, due, mayWrite] = [0, 0, false];
  async function takeShares(work: (files: string[]) => Promise<Report[]>): Promise<void> {
    while (next * SHARE_FILES < files.length) {
      const share = next++;
      done[share] = await work(files.slice(share * SHARE_FILES, next * SHARE_FILES));
      writeDue();
      await nextTurn();
    }
  }
  function writeDue(): void {
    for (; mayWrite && done[due]; due++) for (const report of done[due].splice(0)) take(report);
  }
  async function takeSharesOnPool(): Promise<void> {
    // Under `| head`, output ends the process, which would abort while a thread still opens the store.
    await pool.started;
    mayWrite = true;
    writeDue();
    await Promise.all(
      Array.from({ length: SHARES_AHEAD * (threads - 1) }, () => takeShares((own) => pool.run(own))),
    );
  }
  await Promise.all([takeShares(await start(setup, classifier)), takeSharesOnPool()]).finally(() =>
    pool.close(),
  );
}
