import { Option } from 'commander';
import { UserError } from '../../errors.ts';
import { evolveSections, findingsOf } from '../../lab/evolve/evolve-report.ts';
import { candidate, standings } from '../../lab/holdout.ts';
import { comparison } from '../../lab/report/comparison.ts';
import { folds, sizeOf } from '../../lab/splits.ts';
import { casesOf } from '../../scoring/evolved/cases.ts';
import { featureNames, textOf } from '../../scoring/evolved/features.ts';
import type { Rule } from '../../scoring/evolved/rule.ts';
import {
  EFFORT_FOR_ONE,
  EFFORT_FOR_VOTERS,
  type Effort,
  LEAST_MAIL,
  rowsOf,
  ruleFrom,
  winners,
} from '../../scoring/evolved/search.ts';
import { missingTraining } from '../../scoring/missing.ts';
import { changeLayers } from '../../store/applied.ts';
import { openStore } from '../../store/store.ts';
import { countFrom } from '../arguments.ts';
import type { Call } from '../command.ts';
import { applyIfBetter } from '../lab/apply.ts';
import { readSearch, type Search, type SearchFlags, searchCommand } from '../lab/read-corpus.ts';
import { showReport } from '../lab/show.ts';
import { printJson, remark, withProgress } from '../output.ts';

/** One in so many rows tests, where no file of test rows is given. */
const TEST_EVERY = 3;

interface EvolveFlags extends SearchFlags, Partial<Effort> {
  csv?: string;
  testCsv?: string;
}

/** Tells whether it saved the rule. A rule that gives the live verdicts is replaced only by `--apply`. */
function save(rule: Rule, { live, config }: Search): boolean {
  const store = openStore(config.data);
  const hasRule = live.rule || !missingTraining(store.state.examples, LEAST_MAIL);
  if (live.scorer === 'evolved' && hasRule) {
    remark('the rule is not saved, since an earlier one gives the verdicts; only --apply replaces that');
    return false;
  }
  // It replaces a rule that was only saved, or each run would add a step to roll back.
  changeLayers(store, (layers) => [...(layers.at(-1)?.scorer ? layers : layers.slice(0, -1)), { rule }]);
  remark(`the rule is saved in ${config.data}; try it with "bogogate classify --scorer evolved"`);
  return true;
}

/** Breeds a rule on the owner's mail, tries it on unseen mail, and saves it in the store. */
async function evolveOnMail({ config, flags }: Call<EvolveFlags>): Promise<void> {
  const search = await readSearch({ config, flags });
  const [{ train, test }] = search.holdouts;
  const effort = { ...EFFORT_FOR_VOTERS, ...flags };
  const steps = effort.runs * effort.generations;
  const { rule, best } = await withProgress('Evolving', steps, (step) => ruleFrom(train, effort, step));
  const texts = test.map(({ example, label }) => ({ text: textOf(example), label }));
  const findings = findingsOf(best, featureNames(rule.words), casesOf(rowsOf(texts, rule.words)));

  const voters = await candidate('evolved', { scorer: 'evolved', rule }, search);
  const rival = flags.apply ? await candidate(`live ${search.live.scorer}`, {}, search) : undefined;
  const contenders = rival ? [voters, rival] : [voters];
  const title = `The vote of ${rule.programs.length} winners, on the unseen mail`;
  await showReport(
    'An evolved rule',
    [...evolveSections(findings), { title, blocks: comparison(contenders) }],
    flags,
  );

  if (voters.cutoffs.spam > 1)
    remark(
      'this rule marks nothing as Spam: even its unanimous vote falls on more good mail than ham_as_spam allows',
    );
  const applied = rival !== undefined && (await applyIfBetter(search, voters, rival));
  const saved = applied || save(rule, search);
  if (flags.json) printJson({ ...findings, unseen: standings(contenders), saved, applied });
}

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
