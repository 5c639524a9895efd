// The program of a job, as a thread of a pool or as a process.
import { isMainThread, workerData } from 'node:worker_threads';
import { reasonOf } from '../errors.ts';
import { type FromProcess, JOBS, type JobName, type ToJob } from './jobs.ts';

const [name, setup]: [JobName, never] = isMainThread
  ? [process.argv[2], JSON.parse(process.argv[3])]
  : workerData;
let started: Promise<(input: never) => unknown> | undefined;

async function start(): Promise<(input: never) => unknown> {
  return (await JOBS[name]()).start(setup);
}

export default async function answer(message: ToJob): Promise<unknown> {
  started ??= start();
  const work = await started;
  return message.type === 'run' ? work(message.input as never) : undefined;
}

function print(message: FromProcess): void {
  process.stdout.write(JSON.stringify(message));
}

if (isMainThread) {
  answer({ type: 'run', input: undefined }).then(
    (output) => print({ type: 'done', output }),
    (error) => print({ type: 'failed', reason: reasonOf(error) }),
  );
}
