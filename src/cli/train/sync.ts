// `train --sync`: one scan of the folders that the flags name, or else of all that are configured.
// It exits with 1 if there were faults and no folder could be read.
import { resolve } from 'node:path';
import { counted } from '../../counted.ts';
import { UserError } from '../../errors.ts';
import { STANDARD_INPUT } from '../../mailbox/listing.ts';
import { newRun } from '../../store/runs.ts';
import { openStore } from '../../store/store.ts';
import { configuredGlobs, discover, type Globs } from '../../training/folders/disk/discover.ts';
import { saveReport } from '../../training/folders/health.ts';
import { type Account, accountsOf } from '../../training/folders/imap/account.ts';
import { Learner } from '../../training/folders/learner.ts';
import {
  describeProblem,
  diskProblem,
  type OnFolderProblem,
  type Problem,
} from '../../training/folders/problems.ts';
import type { Tally } from '../../training/folders/scan.ts';
import type { Call } from '../command.ts';
import type { TrainFlags } from '../commands/train.ts';
import { print, remark } from '../output.ts';
import { announceRun, settle } from '../settle.ts';

function givenGlobs({ spam = [], ham = [] }: TrainFlags): Globs | undefined {
  if ([...spam, ...ham].includes(STANDARD_INPUT)) {
    throw new UserError('--sync reads folders; to label standard input, leave it out');
  }
  const absolute = (paths: string[]): string[] => paths.map((path) => resolve(path));
  return spam.length + ham.length > 0 ? { spam: absolute(spam), ham: absolute(ham) } : undefined;
}

async function scanAccount(account: Account, learner: Learner, onProblem: OnFolderProblem): Promise<void> {
  const { ImapFollower } = await import('../../training/folders/imap/follower.ts');
  const { accountProblem } = await import('../../training/folders/imap/connection.ts');
  const follower = new ImapFollower(account, learner);
  try {
    await follower.scanOrThrow(onProblem);
  } catch (error) {
    follower.close();
    if (error instanceof UserError) throw error;
    onProblem(accountProblem(account.name, error));
  }
  await follower.logout();
}

export async function trainSync({ config, flags }: Call<TrainFlags>): Promise<void> {
  if (flags.source) throw new UserError('--sync records each folder as the source; leave out --source');
  const given = givenGlobs(flags);
  const globs = given ?? configuredGlobs(config);
  const accounts = given ? [] : accountsOf(config);
  if (globs.spam.length + globs.ham.length + accounts.length === 0) {
    throw new UserError(
      'no folders to learn from: give --spam PATH or --ham PATH, or set [folders] or [[imap]] in the configuration',
    );
  }

  const problems = new Map<string, Problem>();
  function onProblem(problem: Problem): void {
    if (!problems.has(problem.name)) remark(describeProblem(problem));
    problems.set(problem.name, problem);
  }
  const folders = discover(globs, onProblem).map((folder) => ({
    ...folder,
    user: flags.user ?? folder.user,
  }));
  const store = openStore(config.data);
  const run = newRun();
  const tallies: Tally[] = [];
  const learner = new Learner(store, (tally) => tallies.push(tally), run);
  await learner.scan(folders, { onFailure: ({ path }, error) => onProblem(diskProblem(path, error)) });
  for (const account of accounts) await scanAccount(account, learner, onProblem);
  learner.save();
  if (!given) saveReport(store, config, 'sync', [...problems.values()]);

  const sum = (key: keyof Tally): number => tallies.reduce((total, tally) => total + tally[key], 0);
  const relabelled =
    sum('relabelled') > 0 ? `; ${counted(sum('relabelled'), 'message')} had the other label before` : '';
  print(`Read ${counted(sum('read'), 'message')} in ${counted(sum('folders'), 'folder')}.`);
  print(`Learnt ${sum('spam')} spam and ${sum('ham')} ham from what people did${relabelled}.`);
  await settle(store, config);
  if (sum('spam') + sum('ham') > 0) announceRun(run);
  if (problems.size > 0 && sum('folders') === 0) process.exitCode = 1;
}
