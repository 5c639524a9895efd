import { UserError } from '../../errors.ts';
import { candidate, objection, standings } from '../../lab/holdout.ts';
import { comparison } from '../../lab/report/comparison.ts';
import { S_VALUES } from '../../lab/tune/grid.ts';
import { tuneSections } from '../../lab/tune/tune-report.ts';
import { tuning } from '../../lab/tune/tuning.ts';
import { countArgument, countFrom } from '../arguments.ts';
import type { Call } from '../command.ts';
import { applyIfBetter } from '../lab/apply.ts';
import { readSearch, type SearchFlags, searchCommand } from '../lab/read-corpus.ts';
import { showReport } from '../lab/show.ts';
import { printJson, withProgress } from '../output.ts';

interface Flags extends SearchFlags {
  runs: number;
  target?: number;
}

async function tune({ config, flags }: Call<Flags>): Promise<void> {
  const search = await readSearch({ config, flags });
  const { holdouts, live } = search;
  for (const { name, training } of holdouts) {
    if ((flags.target ?? 0) >= training.size.ham)
      throw new UserError(`--target must be below the ${training.size.ham} ham searched in ${name}`);
  }
  const rows = holdouts.length * S_VALUES.length;
  const found = await withProgress('Tuning', rows, (step) => tuning(holdouts, live, flags, step));

  const tuned = await candidate('tuned fisher', { scorer: 'fisher', fisher: found.recommended }, search);
  const present = await candidate('present fisher', { scorer: 'fisher' }, search);
  const contenders = [tuned, present];
  if (flags.apply && live.scorer !== 'fisher')
    contenders.splice(1, 0, await candidate(`live ${live.scorer}`, {}, search));

  const reason = objection(tuned, present, live.ham_as_spam);
  const text = reason
    ? `Tuning does not beat the present fisher here: ${reason}.`
    : 'Tuning beats the present fisher here.';
  const title = `On ${tuned.runs.flat().length} messages that the search did not see`;
  const sections = [...tuneSections(found), { title, blocks: [{ text }, ...comparison(contenders)] }];
  await showReport('Tuning s and min_dev', sections, flags);
  const applied = Boolean(flags.apply) && (await applyIfBetter(search, tuned, contenders[1]));
  if (flags.json) printJson({ ...found, unseen: standings(contenders), applied });
}

export const command = searchCommand(
  'tune',
  'search for the best settings of the scorer fisher, on the ledger or on folders',
)
  .option('--corpus <dir...>', 'corpora to find a compromise for, each with DIR/spam and DIR/ham')
  .option('--runs <count>', 'replicate runs', countFrom(2, 10), 3)
  .option(
    '--target <count>',
    'how many ham each cutoff may flag (default: 1% of it, at most 21)',
    countArgument,
  )
  .examples(
    'bogogate tune --html tune.html',
    'bogogate tune --spam ~/Maildir/.Junk --ham ~/Maildir/.Archive --apply',
  )
  .run(tune);
