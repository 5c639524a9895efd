// The program of a job, as a thread of a pool or as a process.
import { isMainThread, workerData } from 'node:worker_threads';
import { reasonOf } from '../errors.ts';
import { type FromProcess, JOBS, type JobName } from './jobs.ts';

const [name, setup]: [JobName, never] = isMainThread
  ? [process.argv[2], JSON.parse(process.argv[3])]
  : workerData;
let started: Promise<(input: never) => unknown> | undefined;

/** Not before it is asked for, since a thread that has no work may be ended at any moment. */
export async function prepare(): Promise<void> {
  started ??= JOBS[name]().then(({ start }) => start(setup) as never);
  await started;
}

export default async function work(input?: unknown): Promise<unknown> {
  await prepare();
  return (await started)?.(input as never);
}

function print(message: FromProcess): void {
  process.stdout.write(JSON.stringify(message));
}

if (isMainThread) {
  work().then(
    (output) => print({ type: 'done', output }),
    (error) => print({ type: 'failed', reason: reasonOf(error) }),
  );
}
