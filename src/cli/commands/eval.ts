import { Option } from 'commander';
import { UserError } from '../../errors.ts';
import { sizeOf } from '../../lab/splits.ts';
import { type Protocol, runsOf } from '../../lab/trials.ts';
import { settingsInForce } from '../../store/applied.ts';
import { storedImports } from '../../store/imports.ts';
import { readStore } from '../../store/store.ts';
import { countArgument } from '../arguments.ts';
import { type Call, Command } from '../command.ts';
import { type EvalFlags, evaluationOf, printEvaluation, reportOn } from '../lab/eval-report.ts';
import { type CorpusFlags, namesMail, readCorpus } from '../lab/read-corpus.ts';
import { print, printJson, remark } from '../output.ts';

/** A third of this trains by default, and ten of each class is the least that gives a verdict. */
const LEAST_OF_A_CLASS = 30;

function described({ folds, replay }: Protocol): { protocol: string; words: string } {
  if (replay) return { protocol: 'replay', words: 'replayed in date order' };
  if (folds === undefined)
    return { protocol: 'dealt', words: 'dealt three ways, so each message tests twice' };
  if (folds < 2 || folds > LEAST_OF_A_CLASS)
    throw new UserError(`--folds must be from 2 to ${LEAST_OF_A_CLASS}`);
  return { protocol: 'folds', words: `${folds} folds` };
}

async function evaluate({ config, flags }: Call<CorpusFlags & EvalFlags>): Promise<void> {
  const { protocol, words } = described(flags);
  const store = readStore(config.data);
  const inForce = settingsInForce(store, config.scoring);
  const scorer = flags.scorer ?? inForce.scorer;
  // A saved rule was evolved on mail that would test here.
  const settings = { ...inForce, scorer, rule: undefined };
  const corpus = await readCorpus(flags, config, store, LEAST_OF_A_CLASS);
  const size = sizeOf(corpus);
  if (!namesMail(flags) && storedImports(store).length > 0)
    remark('left out the imported counts, which may hold the mail that tests');
  const description = `${size.spam} spam and ${size.ham} ham, ${words}`;
  if (!flags.json) print(`${scorer} on ${description}`);

  const runs = await runsOf(corpus, flags, settings);
  const evaluation = evaluationOf(runs, flags.worst);
  if (flags.json) printJson({ scorer, protocol, size, ...evaluation });
  else printEvaluation(evaluation);
  await reportOn({ corpus, description, settings, runs }, flags);
}

export const command = new Command(
  'eval',
  'measure a scorer on labelled mail that it did not train on, and change nothing',
)
  .option('--spam <path...>', 'spam to use in place of the ledger')
  .option('--ham <path...>', 'ham to use in place of the ledger')
  .scorerOption()
  .option(
    '--folds <k>',
    'cross-validate in k folds, in place of training on every third message',
    countArgument,
  )
  .addOption(new Option('--replay', 'score each message in date order, then train on it').conflicts('folds'))
  .option('--worst <n>', 'how many mistakes of each class to list', countArgument, 5)
  .option('--json', 'write one JSON object, with shares from 0 to 1')
  .option('--html <file>', 'also write a report with charts, of every scorer unless --scorer names one')
  .examples(
    'bogogate eval',
    'bogogate eval --scorer fisher --folds 10 --spam junk.mbox --ham ~/Maildir/.Archive',
  )
  .run(evaluate);
