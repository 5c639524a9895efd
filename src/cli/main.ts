// Runs the command line. A fault that the user can mend is one message and exit code 1.
import { codeOf, UserError } from '../errors.ts';
import { printableLines } from '../printable.ts';
import { programFor } from './program.ts';

// As in `bogogate queue list | head`.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
  process.exit();
});

async function main(): Promise<void> {
  try {
    const args = process.argv.slice(2);
    await (await programFor(args)).parseAsync(args, { from: 'user' });
  } catch (error) {
    // The system's errors name their call and path, which is as much as we could say.
    if (!(error instanceof UserError || (error instanceof Error && 'syscall' in error))) throw error;
    process.stderr.write(`bogogate: ${printableLines(error.message)}\n`);
    process.exitCode = 1;
  }
}

void main();
