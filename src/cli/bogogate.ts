#!/usr/bin/env node
// The command line. Only the command that is asked for is loaded, since start-up is most of a short run.
import { Command } from 'commander';
import { codeOf, UserError } from '../errors.ts';
import { printableLines } from '../printable.ts';
import { VERSION } from '../version.ts';
import { COMMANDS } from './commands.ts';

const PLACE_FLAGS = ['--data', '--config'];

const EXAMPLES = `
Examples:
  bogogate train --spam ~/Maildir/.Junk --ham ~/Maildir/.Archive
  bogogate serve --milter 127.0.0.1:8895 --web 127.0.0.1:8025
  bogogate classify message.eml
  bogogate help train`;

async function run(args: string[]): Promise<void> {
  const program = new Command('bogogate')
    .description('A statistical spam filter for Postfix.')
    .version(VERSION, '--version')
    .option('--data <dir>', "the data folder (default: the installed daemon's, or else your own)")
    .option('--config <file>', "the configuration (default: the installed daemon's, if there is one)")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('(add --help for the usage)')
    .addHelpText('after', EXAMPLES);

  const name = args.find((arg, at) => !arg.startsWith('-') && !PLACE_FLAGS.includes(args[at - 1])) ?? '';
  for (const load of Object.hasOwn(COMMANDS, name) ? [COMMANDS[name]] : Object.values(COMMANDS)) {
    (await load()).define(program);
  }
  await program.parseAsync(args, { from: 'user' });
}

// As in `bogogate queue list | head`.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
  process.exit();
});

try {
  await run(process.argv.slice(2));
} catch (error) {
  // The system's errors name their call and path, which is as much as we could say.
  if (!(error instanceof UserError || (error instanceof Error && 'syscall' in error))) throw error;
  process.stderr.write(`bogogate: ${printableLines(error.message)}\n`);
  process.exitCode = 1;
}
