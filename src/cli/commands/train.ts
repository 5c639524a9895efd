import { Option } from 'commander';
import { counted } from '../../counted.ts';
import { UserError } from '../../errors.ts';
import { STANDARD_INPUT } from '../../mailbox/listing.ts';
import { newRun, noteRun } from '../../store/runs.ts';
import { openExistingStore, openStore, type Store } from '../../store/store.ts';
import { filesIn } from '../../training/batches.ts';
import { HeadStart, isWorthAThread } from '../../training/head-start.ts';
import { deciderFor } from '../../training/label.ts';
import { listCorpora, type Trained, type TrainingRun, trainCorpora } from '../../training/mailboxes.ts';
import { countArgument } from '../arguments.ts';
import { type Call, Command } from '../command.ts';
import { print, remark, withProgress } from '../output.ts';
import { announceRun, settle } from '../settle.ts';

export interface TrainFlags {
  spam?: string[];
  ham?: string[];
  sync?: boolean;
  user?: string;
  source?: string;
  onError?: boolean;
  rounds?: number;
  html?: string;
}

interface Started {
  store: Store;
  /** The store's serial before the run. */
  serial: number;
  headStart?: HeadStart;
}

/** Greg Louis measured repeated training, and found this many rounds safe. */
const ROUNDS = '4';

function summary({ spam, ham, relabelled, known }: Trained, skipped: number): string {
  const notes = [
    relabelled > 0 && `${counted(relabelled, 'message')} had the other label before`,
    known > 0 && `${counted(known, 'message')} needed no training`,
    skipped > 0 && `${counted(skipped, 'file')} skipped`,
  ];
  return `${[`Trained ${spam} spam and ${ham} ham`, ...notes.filter(Boolean)].join('; ')}.`;
}

/** Notes the run before its first change, so that one that is interrupted can be taken back too. */
function startRun(store: Store, id: string): Started {
  noteRun(store, id);
  return { store, serial: store.state.serial };
}

async function trainPaths({ config, flags }: Call<TrainFlags>, id: string): Promise<Started> {
  const paths = [...(flags.spam ?? []), ...(flags.ham ?? [])];
  if (paths.length === 0) throw new UserError('nothing to train: give --spam PATH or --ham PATH');
  const both = flags.spam?.find((path) => flags.ham?.includes(path));
  if (both)
    throw new UserError(`${both === STANDARD_INPUT ? 'standard input' : both} is given as both spam and ham`);

  let skipped = 0;
  const onProblem = (name: string, reason: string): void => {
    skipped++;
    remark(`${name}: ${reason}`);
  };
  const corpora = listCorpora(flags, onProblem);
  const { store, serial } = startRun(openStore(config.data), id);
  const files = filesIn(corpora);
  const wantsThread = !flags.onError && isWorthAThread(files);
  const giver = { maker: { ...deciderFor(flags.user), run: id }, source: flags.source };
  const headStart = wantsThread
    ? await HeadStart.for(store, config, corpora, giver, flags.rounds === undefined)
    : undefined;
  const train = flags.onError ? (await import('../train/on-error.ts')).trainOnError : trainCorpora;
  const trained = await withProgress('Training', files.length, (step) => {
    const run: TrainingRun = {
      ...giver,
      batches: headStart?.batches(),
      onProblem,
      onProgress: (done, messages) => step(done, `${messages} messages`),
    };
    return train(store, corpora, run, config);
  });

  print(summary(trained, skipped));
  if (skipped > 0 && trained.spam + trained.ham + trained.known === 0) process.exitCode = 1;
  return { store, serial, headStart };
}

async function trainAll(call: Call<TrainFlags>): Promise<void> {
  const { config, flags } = call;
  if (flags.sync) return (await import('../train/sync.ts')).trainSync(call);
  if (flags.html && flags.rounds === undefined) throw new UserError('--html reports on rounds: add --rounds');
  const isRoundsAlone = flags.rounds !== undefined && !flags.spam && !flags.ham;
  const run = newRun();
  const { store, serial, headStart } = isRoundsAlone
    ? startRun(openExistingStore(config.data), run)
    : await trainPaths(call, run);
  try {
    if (flags.rounds !== undefined) await (await import('../train/rounds.ts')).trainRounds(call, store, run);
  } finally {
    const hasChanged = store.state.serial !== serial;
    await settle(store, config, headStart);
    if (hasChanged) announceRun(run);
  }
}

export const command = new Command('train', 'learn from mail that you have sorted')
  .option('--spam <path...>', 'spam: a message, an mbox, a Maildir, a folder of messages, or -')
  .option('--ham <path...>', 'good mail, in the same forms')
  .option('--sync', 'run folder learning once: learn only what users moved or marked')
  .addOption(
    new Option('--on-error', 'learn only the mail that is scored wrongly or Unsure').conflicts('sync'),
  )
  .addOption(
    new Option(
      '--rounds [count]',
      'then retrain on trained mail that is still scored wrongly, and keep the best round',
    )
      .preset(ROUNDS)
      .argParser(countArgument)
      .conflicts('sync'),
  )
  .option('--html <file>', 'write a report of the rounds, as one HTML file')
  .option('--user <name>', 'label for this user: the label fixes the verdict for this user only')
  .option('--source <name>', 'a name for these labels, for `forget --source` (default: train:PATH)')
  .examples(
    'bogogate train --spam ~/Maildir/.Junk --ham ~/Maildir/.Archive takeout.mbox.gz',
    'bogogate train --ham - < message.eml',
    'bogogate train --rounds',
  )
  .run(trainAll);
