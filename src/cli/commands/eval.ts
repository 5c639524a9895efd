import { type Command, Option } from 'commander';
import type { ScoringSettings } from '../../config/sections/scoring.ts';
import { UserError } from '../../errors.ts';
import { evaluationOf, type Protocol, runsOf } from '../../lab/evaluation.ts';
import { sizeOf } from '../../lab/splits.ts';
import { loadMethod } from '../../scoring/methods.ts';
import { settingsInForce } from '../../store/applied.ts';
import { storedImports } from '../../store/imports.ts';
import { readStore } from '../../store/store.ts';
import { configOf, countArgument } from '../arguments.ts';
import { scorerOption } from '../classifier.ts';
import { mistakeOf, printEvaluation, reportOn } from '../lab/eval-report.ts';
import { type CorpusFlags, corpusFor, namesMail } from '../lab/samples.ts';
import { print, printJson, remark } from '../output.ts';

interface Flags extends CorpusFlags {
  scorer?: ScoringSettings['scorer'];
  folds?: number;
  replay?: boolean;
  worst: number;
  json?: boolean;
  html?: string;
}

/** Dealt, this trains on ten of each class, which is the least that gives a verdict. */
const LEAST_OF_A_CLASS = 30;

function protocolOf({ folds, replay }: Flags): Protocol {
  if (folds === undefined) return { name: replay ? 'replay' : 'dealt' };
  if (folds < 2 || folds > LEAST_OF_A_CLASS)
    throw new UserError(`--folds must be from 2 to ${LEAST_OF_A_CLASS}`);
  return { name: 'folds', count: folds };
}

function described(protocol: Protocol): string {
  if (protocol.name === 'folds') return `${protocol.count} folds`;
  return protocol.name === 'dealt'
    ? 'dealt three ways, so each message tests twice'
    : 'replayed in date order';
}

async function evaluate(flags: Flags, command: Command): Promise<void> {
  const protocol = protocolOf(flags);
  const config = await configOf(command);
  const store = readStore(config.data);
  const inForce = settingsInForce(store, config.scoring);
  const scorer = flags.scorer ?? inForce.scorer;
  // A saved rule was evolved on mail that would test here.
  const settings = { ...inForce, scorer, rule: undefined };
  const corpus = await corpusFor(flags, config, store, LEAST_OF_A_CLASS);
  const size = sizeOf(corpus);
  if (!namesMail(flags) && storedImports(store).length > 0)
    remark('left out the imported counts, which may hold the mail that tests');
  if (!flags.json) print(`${scorer} on ${size.spam} spam and ${size.ham} ham, ${described(protocol)}`);

  const runs = runsOf(await loadMethod(scorer), corpus, protocol, settings);
  const evaluation = evaluationOf(runs, flags.worst);
  const worst = [...evaluation.worst.ham, ...evaluation.worst.spam].map(mistakeOf);
  if (flags.json) printJson({ scorer, protocol: protocol.name, size, ...evaluation, worst });
  else printEvaluation(evaluation);
  await reportOn({ corpus, protocol, how: described(protocol), settings, runs }, flags);
}

export function define(program: Command): void {
  program
    .command('eval')
    .description('measure a scorer on labelled mail that it did not train on, and change nothing')
    .option('--spam <path...>', 'spam to use in place of the ledger')
    .option('--ham <path...>', 'ham to use in place of the ledger')
    .addOption(scorerOption())
    .option(
      '--folds <k>',
      'cross-validate in k folds, in place of training on every third message',
      countArgument,
    )
    .addOption(
      new Option('--replay', 'score each message in date order, then train on it').conflicts('folds'),
    )
    .option('--worst <n>', 'how many mistakes of each class to list', countArgument, 5)
    .option('--json', 'write one JSON object, with shares from 0 to 1')
    .option('--html <file>', 'also write a report with charts, of every scorer unless --scorer names one')
    .addHelpText(
      'after',
      '\nExamples:\n  bogogate eval\n  bogogate eval --scorer fisher --folds 10 --spam junk.mbox --ham ~/Maildir/.Archive',
    )
    .action(evaluate);
}
