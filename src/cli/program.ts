// The commands. Only the one that is asked for is loaded, since start-up is most of a short run.
import type { CommanderError } from 'commander';
import { VERSION } from '../version.ts';
import { Command } from './command.ts';

interface Module {
  command: Command;
  /** How the process exits after a mistake in the usage, if not with 1. */
  exitAfterUsage?(error: CommanderError): never;
}

/** Each command by name, in the order of the help. */
export const COMMANDS: Record<string, () => Promise<Module>> = {
  serve: () => import('./commands/serve.ts'),
  train: () => import('./commands/train.ts'),
  classify: () => import('./commands/classify.ts'),
  explain: () => import('./commands/explain.ts'),
  status: () => import('./commands/status.ts'),
  queue: () => import('./commands/queue.ts'),
  review: () => import('./commands/review.ts'),
  link: () => import('./commands/link.ts'),
  quarantine: () => import('./commands/quarantine.ts'),
  suspects: () => import('./commands/suspects.ts'),
  forget: () => import('./commands/forget.ts'),
  rebuild: () => import('./commands/rebuild.ts'),
  backup: () => import('./commands/backup.ts'),
  restore: () => import('./commands/restore.ts'),
  check: () => import('./commands/check.ts'),
  eval: () => import('./commands/eval.ts'),
  tune: () => import('./commands/tune.ts'),
  evolve: () => import('./commands/evolve.ts'),
  rollback: () => import('./commands/rollback.ts'),
  import: () => import('./commands/import.ts'),
  export: () => import('./commands/export.ts'),
  bogofilter: () => import('./commands/bogofilter.ts'),
};

const PLACE_FLAGS = ['--data', '--config'];

/** The program with only the command that `args` name, or with every command if they name none. */
export async function programFor(args: string[]): Promise<Command> {
  const program = new Command('bogogate', 'A statistical spam filter for Postfix.')
    .version(VERSION, '--version')
    .option('--data <dir>', "the data folder (default: the installed daemon's, or else your own)")
    .option('--config <file>', 'the configuration (default: /etc/bogogate/bogogate.toml, if it exists)')
    .examples(
      'bogogate train --spam ~/Maildir/.Junk --ham ~/Maildir/.Archive',
      'bogogate serve --milter 127.0.0.1:8895 --web 127.0.0.1:8025',
      'bogogate classify message.eml',
      'bogogate help train',
    );

  const name = args.find((arg, at) => !arg.startsWith('-') && !PLACE_FLAGS.includes(args[at - 1])) ?? '';
  for (const load of Object.hasOwn(COMMANDS, name) ? [COMMANDS[name]] : Object.values(COMMANDS)) {
    const { command, exitAfterUsage } = await load();
    program.addCommand(command);
    // A bad --data or --config is the program's error, and must exit like the command's own.
    if (exitAfterUsage && command.name() === name) program.exitOverride(exitAfterUsage);
  }
  return program;
}
