// Runs a job in a process of its own, which unlike a thread can crash, or be killed inside LMDB, and harm nothing.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { UserError } from '../errors.ts';
import type { FromProcess, JobName, Output, Setup } from './jobs.ts';

/** The process ended without an answer. */
export class ProcessEnded extends UserError {
  readonly signal: string;

  constructor(code: number | null, signal: string | null) {
    super(`its process ended with ${signal ?? `exit code ${code}`}`);
    this.signal = signal ?? '';
  }
}

/** `stop` kills the process. The setup and the output travel as JSON. */
export async function runInProcess<N extends JobName>(
  name: N,
  setup: Setup<N>,
  stop: AbortSignal,
): Promise<Output<N>> {
  stop.throwIfAborted();
  const args = [fileURLToPath(new URL('./job.worker.js', import.meta.url)), name, JSON.stringify(setup)];
  // Its standard error is dropped, since lmdb prints there any mail that it cannot unpack.
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'ignore'] });
  const kill = (): boolean => child.kill('SIGKILL');
  stop.addEventListener('abort', kill);
  try {
    // One that could not start may have no streams.
    await once(child, 'spawn');
    const [[code, signal], printed] = await Promise.all([once(child, 'close'), text(child.stdout)]);
    if (code !== 0) throw new ProcessEnded(code, signal);
    const answer = JSON.parse(printed) as FromProcess;
    if (answer.type === 'failed') throw new UserError(answer.reason);
    return answer.output as Output<N>;
  } finally {
    stop.removeEventListener('abort', kill);
  }
}
