import { Option } from 'commander';
import { UserError } from '../../errors.ts';
import { evolveSections, findingsOf } from '../../lab/evolve/evolve-report.ts';
import { folds, sizeOf } from '../../lab/splits.ts';
import { casesOf } from '../../scoring/evolved/cases.ts';
import { EFFORT_FOR_ONE, EFFORT_FOR_VOTERS, type Effort, winners } from '../../scoring/evolved/search.ts';
import { countFrom } from '../arguments.ts';
import { type EvolveFlags, evolveOnMail } from '../lab/evolve-mail.ts';
import { searchCommand } from '../lab/read-corpus.ts';
import { showReport } from '../lab/show.ts';
import { printJson, withProgress } from '../output.ts';

/** One in so many rows tests, where no file of test rows is given. */
const TEST_EVERY = 3;

async function evolveOnCsv(file: string, flags: EvolveFlags): Promise<void> {
  const { alignedRows, readTable } = await import('../../lab/evolve/csv.ts');
  const table = readTable(file);
  const { spam, ham } = sizeOf(table.rows);
  const least = flags.testCsv ? 1 : TEST_EVERY;
  if (Math.min(spam, ham) < least)
    throw new UserError(`${file} has ${spam} spam and ${ham} ham rows, and needs at least ${least} of each`);
  const { train, test } = flags.testCsv
    ? { train: table.rows, test: alignedRows(readTable(flags.testCsv), table, flags.testCsv) }
    : folds(table.rows, TEST_EVERY)[0];

  const effort = { ...EFFORT_FOR_ONE, ...flags };
  const steps = effort.runs * effort.generations;
  const [best] = await withProgress('Evolving', steps, (step) => winners(train, effort, step));
  const findings = findingsOf(best, table.names, casesOf(test));
  if (flags.json) printJson(findings);
  await showReport('An evolved rule', evolveSections(findings), flags);
}

async function evolve(flags: EvolveFlags): Promise<void> {
  if (flags.csv) return evolveOnCsv(flags.csv, flags);
  if (flags.testCsv) throw new UserError('--test-csv needs --csv FILE, with the rows to evolve on');
  return evolveOnMail({ config: await command.config(), flags });
}

function defaults(name: keyof Effort): string {
  return `(default: ${EFFORT_FOR_VOTERS[name]} for mail, ${EFFORT_FOR_ONE[name]} for --csv)`;
}

const csv = new Option('--csv <file>', "rows in Spambase's layout: numbers, then 1 for spam or 0 for ham");
export const command = searchCommand(
  'evolve',
  'breed a readable rule by genetic programming, on the ledger, on folders or on a CSV file',
)
  .addOption(csv.conflicts(['spam', 'ham', 'apply']))
  .option('--test-csv <file>', 'rows to test on (default: a third of --csv, held out)')
  .option('--seed <number>', 'the same seed gives the same rule (default: 1)', countFrom(0, 2 ** 32 - 1))
  .option('--runs <count>', `populations that evolve apart ${defaults('runs')}`, countFrom(1, 100))
  .option('--population <count>', `programs in each ${defaults('population')}`, countFrom(2, 100_000))
  .option('--generations <count>', `the most generations ${defaults('generations')}`, countFrom(1, 10_000))
  .examples(
    'bogogate evolve && bogogate classify --scorer evolved message.eml',
    'bogogate evolve --csv train.csv --test-csv test.csv --seed 7 --html evolve.html',
  )
  .action(evolve);
