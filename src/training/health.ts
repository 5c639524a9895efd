// How well the model in force should do, and what is wrong with it, in the sentences that the commands, the log,
// /health and the page all show. It reads only the model's stamp and the list of runs.
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { counted } from '../counted.ts';
import { printable } from '../printable.ts';
import { cutoffsInForce } from '../scoring/methods.ts';
import type { LabellerDoubt } from '../scoring/scorer.ts';
import { shellWord } from '../shell-word.ts';
import { settingsInForce } from '../store/applied.ts';
import { hasOutdatedModel, modelStamp } from '../store/models.ts';
import { notedRuns } from '../store/runs.ts';
import type { Store } from '../store/store.ts';
import type { FitSummary } from '../store/tables.ts';
import { type DatedRates, type RateFault, type Rates, rateFaults } from './rates.ts';

export interface ModelWarning {
  kind: RateFault | 'labeller';
  /** The fault in a few words, which stay the same from fit to fit. */
  title: string;
  /** The figures. It ends by introducing `command`. */
  detail: string;
  command: string;
}

export interface Health {
  /** None where they were not measured, or not at the cutoff in force. */
  expected: Rates | undefined;
  /** The two rates in words, or why there are none, as rows of a table. */
  summary: [name: string, value: string][];
  lastGood: DatedRates | undefined;
  /** How many labels the model was fitted without. */
  leftOut: number;
  doubted: LabellerDoubt[];
  warnings: ModelWarning[];
}

const TITLES: Record<RateFault, string> = {
  fallen: 'the expected catch rate has collapsed',
  low: 'the model is expected to miss most spam',
  overBudget: 'the model is expected to mark too much ham as Spam',
};

const SUSPECTS = 'bogogate suspects';

function percent(share: number): string {
  return share.toLocaleString('en', { style: 'percent', maximumFractionDigits: share < 0.01 ? 2 : 1 });
}

function shareOf(share: number, tested: number, noun: string): string {
  return `${Math.round(share * tested).toLocaleString('en')} of ${counted(tested, noun, noun)}`;
}

function inWords({ tested, caught, hamAsSpam }: Rates): Record<'caught' | 'hamAsSpam', string> {
  const ham = shareOf(hamAsSpam, tested.ham, 'ham');
  // The highest rate at which a sample of this size has no mistake one time in twenty.
  const bound = 1 - 0.05 ** (1 / tested.ham);
  return {
    caught: `${percent(caught)} (${shareOf(caught, tested.spam, 'spam')})`,
    hamAsSpam: hamAsSpam > 0 ? `${percent(hamAsSpam)} (${ham})` : `probably under ${percent(bound)} (${ham})`,
  };
}

/** `run` is the first that the fault may be due to. */
function rateWarning(kind: RateFault, rates: Rates, lastGood?: DatedRates, run?: string): ModelWarning {
  const [name, key] =
    kind === 'overBudget' ? (['Ham as Spam', 'hamAsSpam'] as const) : (['Spam caught', 'caught'] as const);
  const now = `${name} is ${inWords(rates)[key]}`;
  const warning = { kind, title: TITLES[kind], command: SUSPECTS };
  if (!lastGood) return { ...warning, detail: `${now}. Train more mail, and look for wrong labels:` };
  const day = new Date(lastGood.time).toISOString().slice(0, 10);
  const figures = `${now}; the last good fit, on ${day}, had ${inWords(lastGood)[key]}.`;
  if (!run) return { ...warning, detail: `${figures} Look for wrong labels:` };
  return {
    ...warning,
    detail: `${figures} If the first run of training since the rates were sound was a mistake, take it back:`,
    command: `bogogate forget --run ${run}`,
  };
}

function labellerWarning({ labeller, label, labels, leftOut }: LabellerDoubt): ModelWarning {
  const warning = {
    kind: 'labeller',
    title: `the ${label} labels of ${printable(labeller)} look wrong`,
  } as const;
  const figures = `The model leaves out ${leftOut.toLocaleString('en')} of those ${counted(labels, 'label')}, since the rest of the training contradicts so many.`;
  // To forget them all would lose more right labels than wrong ones.
  if (leftOut <= labels / 2) return { ...warning, detail: `${figures} To check them:`, command: SUSPECTS };
  return {
    ...warning,
    detail: `${figures} If \`${SUSPECTS}\` shows that they are wrong, take back all ${labels.toLocaleString('en')}:`,
    command: `bogogate forget --labeller ${shellWord(labeller)} --label ${label}`,
  };
}

/** The fit's rates, or why they say nothing of the verdicts. */
function ratesInForce(store: Store, fit: FitSummary | undefined, settings: ScoringSettings): Rates | string {
  if (settings.scorer !== 'margin') return `the scorer ${settings.scorer} does not measure them`;
  if (hasOutdatedModel(store, settings.scorer))
    return 'another release fitted the model: run "bogogate rebuild"';
  if (!fit) return 'they need a fit with enough examples of each class';
  const isOwnCutoff = cutoffsInForce({ ham: 0, spam: fit.spamCutoff }, settings).spam === fit.spamCutoff;
  return isOwnCutoff ? fit.rates : 'the configuration fixes the Spam cutoff, and a fit measures only its own';
}

export function healthOf(store: Store, configured: ScoringSettings): Health {
  const settings = settingsInForce(store, configured);
  const { fit, lastGood, soundRuns } = modelStamp(store, settings.scorer) ?? {};
  const doubted = fit?.doubted ?? [];
  const labels = { leftOut: fit?.leftOut ?? 0, doubted, warnings: doubted.map(labellerWarning) };
  const rates = ratesInForce(store, fit, settings);
  if (typeof rates === 'string')
    return {
      expected: undefined,
      summary: [['Expected rates', `unknown: ${rates}`]],
      lastGood: undefined,
      ...labels,
    };
  const faults = rateFaults(rates, lastGood, settings.ham_as_spam);
  const run = soundRuns && notedRuns(store).find((id) => !soundRuns.includes(id));
  const warnings = [...faults.map((fault) => rateWarning(fault, rates, lastGood, run)), ...labels.warnings];
  const { caught, hamAsSpam } = inWords(rates);
  const summary: Health['summary'] = [
    ['Expected catch', caught],
    ['Expected ham as Spam', hamAsSpam],
  ];
  return { expected: rates, summary, lastGood, ...labels, warnings };
}

/** A warning as one line, which ends in its command. */
export function warningLine({ title, detail, command }: ModelWarning): string {
  return `${title}. ${detail} ${command}`;
}
