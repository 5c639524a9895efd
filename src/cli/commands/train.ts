import type { Command } from 'commander';
import type { Config } from '../../config/schema.ts';
import { UserError } from '../../errors.ts';
import { STANDARD_INPUT } from '../../mailbox/listing.ts';
import { openStore } from '../../store/store.ts';
import { currentUser } from '../../training/label.ts';
import { listPiles, type Trained, trainPiles } from '../../training/mailboxes.ts';
import { configOf } from '../arguments.ts';
import { counted, print, remark } from '../output.ts';
import { startProgress } from '../progress.ts';
import { settle } from '../settle.ts';

export interface TrainFlags {
  spam?: string[];
  ham?: string[];
  sync?: boolean;
  user?: string;
  source?: string;
}

function summary({ spam, ham, relabelled, known }: Trained, skipped: number): string {
  const notes = [
    relabelled > 0 && `${counted(relabelled, 'message')} had the other label before`,
    known > 0 && `${counted(known, 'message')} needed no training`,
    skipped > 0 && `${counted(skipped, 'file')} skipped`,
  ];
  return `${[`Trained ${spam} spam and ${ham} ham`, ...notes.filter(Boolean)].join('; ')}.`;
}

async function trainAll(flags: TrainFlags, config: Config): Promise<void> {
  const paths = [...(flags.spam ?? []), ...(flags.ham ?? [])];
  if (paths.length === 0) throw new UserError('nothing to train: give --spam PATH or --ham PATH');
  const both = flags.spam?.find((path) => flags.ham?.includes(path));
  if (both)
    throw new UserError(`${both === STANDARD_INPUT ? 'standard input' : both} is given as both spam and ham`);

  let skipped = 0;
  let say = remark;
  const onProblem = (name: string, reason: string): void => {
    skipped++;
    say(`${name}: ${reason}`);
  };
  const piles = listPiles(flags, onProblem);
  const store = openStore(config.data);
  const progress = await startProgress('Training', piles.flatMap((pile) => pile.files).length);
  say = progress.remark;
  const trained = await trainPiles(store, piles, {
    user: flags.user ?? currentUser(),
    source: flags.source,
    onProblem,
    onProgress: (files, messages) => progress.update(files, `${messages} messages`),
  }).finally(progress.stop);

  print(summary(trained, skipped));
  await settle(store, config);
  if (skipped > 0 && trained.spam + trained.ham + trained.known === 0) process.exitCode = 1;
}

export function define(program: Command): void {
  program
    .command('train')
    .description('learn from mail that you have sorted')
    .option('--spam <path...>', 'spam: a message, an mbox, a Maildir, a folder of messages, or -')
    .option('--ham <path...>', 'good mail, likewise')
    .option('--sync', 'one pass of folder learning, which takes only what people decided')
    .option('--user <name>', 'who decided, for `forget --user` (default: you)')
    .option('--source <name>', 'where it was decided, for `forget --source` (default: train:PATH)')
    .addHelpText(
      'after',
      `
Examples:
  bogogate train --spam ~/Maildir/.Junk --ham ~/Maildir/.Archive takeout.mbox.gz
  bogogate train --ham - < message.eml`,
    )
    .action(async (flags: TrainFlags, command: Command) => {
      const config = await configOf(command);
      if (flags.sync) await (await import('../train-sync.ts')).trainSync(flags, config);
      else await trainAll(flags, config);
    });
}
