import { parentPort, workerData } from 'node:worker_threads';
import { openJudge } from '../judge.ts';
import { type Job, reportsOn } from './lines.ts';

async function work(job: Job): Promise<void> {
  const { judge } = await openJudge(job.config, job.override);
  for await (const report of reportsOn(job, judge)) parentPort?.postMessage(report);
}

void work(workerData as Job);
