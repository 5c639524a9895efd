#!/usr/bin/env node
// Runs the command line. A fault that the user can mend is one message and exit code 1.
import { codeOf, UserError } from '../errors.ts';
import { printableLines } from '../printable.ts';
import { programFor } from './program.ts';

// As in `bogogate queue list | head`.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
  process.exit();
});

try {
  await (await programFor(process.argv.slice(2))).parseAsync();
} catch (error) {
  // The system's errors name their call and path, which is as much as we could say.
  if (!(error instanceof UserError || (error instanceof Error && 'syscall' in error))) throw error;
  process.stderr.write(`bogogate: ${printableLines(error.message)}\n`);
  process.exitCode = 1;
}
