// Shares a long list of files among the cores, and gives the reports in the order of the files.
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { setImmediate as turn } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Judge } from '../../filter/judge.ts';
import { firstWord } from '../../service/worker.ts';
import { type Job, type Report, reportsOn, shareCount } from './lines.ts';

export async function reportOnThreads(
  job: Job,
  judge: Judge,
  most: number,
  take: (report: Report) => void,
): Promise<void> {
  const early: Report[][] = Array.from({ length: shareCount(job.files) }, () => []);
  let due = 0;
  let mayGive = false;
  function sort(report: Report): void {
    early[report.share].push(report);
    if (mayGive) giveDue();
  }
  function giveDue(): void {
    for (let next = early[due]?.shift(); next; next = early[due]?.shift()) {
      take(next);
      if (next.endsShare) due++;
    }
  }

  const helpers = Array.from({ length: Math.min(most, availableParallelism()) - 1 }, () =>
    new Worker(new URL('./classify.worker.js', import.meta.url), { workerData: job }).on('message', sort),
  );
  // Under `| head`, output ends the process, which would abort while a thread still opens the store.
  async function startGiving(): Promise<void> {
    await Promise.all(helpers.map(firstWord));
    mayGive = true;
    giveDue();
  }
  async function ownPart(): Promise<void> {
    for await (const report of reportsOn(job, judge)) {
      sort(report);
      await turn();
    }
  }
  await Promise.all([ownPart(), startGiving(), ...helpers.map((helper) => once(helper, 'exit'))]);
}
