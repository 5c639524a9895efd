// Runs the command line. An error that the user can fix gives one message and exit code 1.

import { codeOf, UserError } from '../errors.ts';
import { printableLines } from '../printable.ts';
import { Environment } from '../store/environment.ts';
import { DamagedStore } from '../store/faults.ts';
import { storeFile } from '../store/store.ts';
import type { Command } from './command.ts';
import { programFor } from './program.ts';

/** These skip the full page check: recipes run the first two for each message, and the daemon checks by itself. */
const QUICK_TO_START = ['bogofilter', 'classify', 'serve'];

// As in `bogogate queue list | head`.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
  process.exit();
});

function isPlain(error: unknown): error is Error {
  // The system's errors name their call and path, which is as much as we could say.
  return error instanceof UserError || (error instanceof Error && 'syscall' in error);
}

/** A damaged value can make any code fail, so the store is checked before an error is taken for a bug. */
async function damageBehind(error: unknown, program: Command): Promise<unknown> {
  const { checkStore } = await import('../store/check.ts');
  const found = await program
    .config()
    .then(({ data }) => checkStore(storeFile(data)))
    .catch((found) => found);
  return found instanceof DamagedStore ? found : error;
}

async function main(args: string[]): Promise<void> {
  const program = await programFor(args);
  program.hook('preAction', (_, command) => {
    Environment.checksWhole = !QUICK_TO_START.includes(command.name());
  });
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (thrown) {
    const error = isPlain(thrown) ? thrown : await damageBehind(thrown, program);
    if (!isPlain(error)) throw error;
    process.stderr.write(`bogogate: ${printableLines(error.message)}\n`);
    process.exitCode = 1;
  }
}

void main(process.argv.slice(2));
