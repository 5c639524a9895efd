// The full check of a store: every page and every value, read by another process. It waits for no writer.
import { UserError } from '../errors.ts';
import { ProcessEnded, runInProcess } from '../jobs/process.ts';
import { MINUTE } from '../time.ts';
import { DamagedStore } from './faults.ts';

/** A check takes about a second for 200 MB, but waits for ever on a damaged lock file that a process holds. */
const MOST_MINUTES = 5;
const CRASHES = ['SIGSEGV', 'SIGBUS', 'SIGABRT', 'SIGILL', 'SIGTRAP'];

/** Rejects with a `DamagedStore`, or with why the file could not be checked. A missing file has no damage. */
export async function checkStore(file: string, stop?: AbortSignal): Promise<void> {
  const late = AbortSignal.timeout(MOST_MINUTES * MINUTE);
  const damage = await runInProcess('checkStore', file, AbortSignal.any(stop ? [stop, late] : [late])).catch(
    (error) => {
      if (late.aborted) {
        throw new UserError(
          `the check of ${file} did not end in ${MOST_MINUTES} minutes; if its disk is healthy, stop every process that has it open, which renews its lock file`,
        );
      }
      if (!(error instanceof ProcessEnded)) throw error;
      if (CRASHES.includes(error.signal)) return `is damaged (reading it ends in ${error.signal})`;
      throw new UserError(`the check of ${file} failed: ${error.message}`);
    },
  );
  if (damage) throw new DamagedStore(file, damage);
}
