import { join } from 'node:path';
import type { Command } from 'commander';
import type { Config } from '../../config/schema.ts';
import { UserError } from '../../errors.ts';
import { contender, type Field, objection, standings } from '../../lab/contest.ts';
import { comparison } from '../../lab/report/comparison.ts';
import { sizeOf } from '../../lab/splits.ts';
import { tuneSections } from '../../lab/tune/findings.ts';
import { S_VALUES } from '../../lab/tune/grid.ts';
import { tuning } from '../../lab/tune/tuning.ts';
import { configOf, countArgument, countFrom } from '../arguments.ts';
import { APPLY_FLAG, applyIfBetter } from '../lab/apply.ts';
import { HTML_FLAG, printSections, writeReport } from '../lab/findings.ts';
import { type CorpusFlags, namesMail } from '../lab/samples.ts';
import { liveSettings, readField } from '../lab/search-mail.ts';
import { printJson } from '../output.ts';
import { startProgress } from '../progress.ts';

interface Flags extends CorpusFlags {
  corpus?: string[];
  runs: number;
  target?: number;
  json?: boolean;
  html?: string;
  apply?: boolean;
}

async function corpusIn(folder: string, config: Config): Promise<Field> {
  try {
    const field = await readField({ spam: [join(folder, 'spam')], ham: [join(folder, 'ham')] }, config);
    return { ...field, name: folder };
  } catch (error) {
    throw error instanceof UserError ? new UserError(`--corpus ${folder}: ${error.message}`) : error;
  }
}

async function readFields(flags: Flags, config: Config): Promise<Field[]> {
  const fields = namesMail(flags) || !flags.corpus ? [await readField(flags, config)] : [];
  for (const folder of flags.corpus ?? []) fields.push(await corpusIn(folder, config));
  for (const { name, train } of fields) {
    const { ham } = sizeOf(train);
    if ((flags.target ?? 0) >= ham)
      throw new UserError(`--target must be below the ${ham} ham searched in ${name}`);
  }
  return fields;
}

async function tune(flags: Flags, command: Command): Promise<void> {
  const config = await configOf(command);
  const fields = await readFields(flags, config);
  const live = await liveSettings(config);

  const progress = await startProgress('Tuning', fields.length * S_VALUES.length);
  let rows = 0;
  const found = tuning(fields, live, { ...flags, onRow: () => progress.update(++rows) });
  progress.stop();

  const layer = { scorer: 'fisher', fisher: found.recommended } as const;
  const tuned = await contender('tuned fisher', { ...live, ...layer }, fields);
  const present = await contender('present fisher', { ...live, scorer: 'fisher' }, fields);
  const rivals = [present];
  if (flags.apply && live.scorer !== 'fisher')
    rivals.unshift(await contender(`live ${live.scorer}`, live, fields));
  const contenders = [tuned, ...rivals];

  const reason = objection(tuned, present, live.ham_as_spam);
  const text = reason
    ? `Tuning does not beat the present fisher here: ${reason}.`
    : 'Tuning beats the present fisher here.';
  const sections = [
    ...tuneSections(found),
    {
      title: `On ${tuned.runs.flat().length} messages that the search did not see`,
      blocks: [{ text }, ...comparison(contenders)],
    },
  ];
  if (!flags.json) printSections(sections);
  await writeReport(flags.html, 'Tuning s and min_dev', sections);
  const isNamed = namesMail(flags) || Boolean(flags.corpus);
  const proposal = { layer, challenger: tuned, live: rivals[0], isNamed };
  const applied = Boolean(flags.apply) && (await applyIfBetter(config, proposal));
  if (flags.json) printJson({ ...found, unseen: standings(contenders), applied });
}

export function define(program: Command): void {
  program
    .command('tune')
    .description('search for the best settings of the scorer fisher, on the ledger or on folders')
    .option('--spam <path...>', 'spam to tune on, in place of the ledger')
    .option('--ham <path...>', 'good mail, likewise')
    .option('--corpus <dir...>', 'corpora to find a compromise for, each with DIR/spam and DIR/ham')
    .option('--runs <count>', 'replicate runs', countFrom(2, 10), 3)
    .option(
      '--target <count>',
      'how many ham each cutoff may flag (default: 1% of it, at most 21)',
      countArgument,
    )
    .option('--json', 'write one JSON object')
    .option(...HTML_FLAG)
    .option(...APPLY_FLAG)
    .addHelpText(
      'after',
      `
Examples:
  bogogate tune --html tune.html
  bogogate tune --spam ~/Maildir/.Junk --ham ~/Maildir/.Archive --apply`,
    )
    .action(tune);
}
