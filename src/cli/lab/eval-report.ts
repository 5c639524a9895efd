// What `eval` adds to its figures: the central-limit report, and the page with scorers side by side.
import { SCORERS, type ScoringSettings } from '../../config/sections/scoring.ts';
import type { Sample } from '../../lab/corpus.ts';
import { type Protocol, runsOf } from '../../lab/evaluation.ts';
import type { Outcome } from '../../lab/metrics.ts';
import { type Contender, comparison } from '../../lab/report/comparison.ts';
import type { Section } from '../../lab/report/document.ts';
import { populationsSection, scoresSection } from '../../lab/report/populations.ts';
import { dealt, sizeOf } from '../../lab/splits.ts';
import { loadMethod } from '../../scoring/methods.ts';
import type { Scorer } from '../../scoring/scorer.ts';
import { print } from '../output.ts';
import { startProgress } from '../progress.ts';
import { printSections, writeReport } from './findings.ts';

interface Flags {
  scorer?: ScoringSettings['scorer'];
  html?: string;
  json?: boolean;
}

interface Evaluated {
  corpus: Sample[];
  protocol: Protocol;
  /** The protocol in words. */
  how: string;
  settings: ScoringSettings;
  runs: Outcome[][];
}

function centralLimitSections(corpus: Sample[], contenders: Omit<Contender, 'cutoffs'>[]): Section[] {
  const own = contenders.filter(({ name }) => name.startsWith('central-limit'));
  if (own.length === 0) return [];
  return [
    populationsSection(dealt(corpus)[0]),
    ...own.map(({ name, runs }) => scoresSection(name, runs.flat())),
  ];
}

/** Its bands are those of its last fit. */
async function contenderOf(
  scorer: ScoringSettings['scorer'],
  { corpus, protocol, settings }: Evaluated,
): Promise<Contender> {
  const method = await loadMethod(scorer);
  let last: Scorer | undefined;
  function load(...given: Parameters<typeof method.load>): Scorer {
    last = method.load(...given);
    return last;
  }
  const runs = runsOf({ ...method, load }, corpus, protocol, { ...settings, scorer });
  return { name: scorer, runs, cutoffs: (last as Scorer).cutoffs };
}

export async function reportOn(evaluated: Evaluated, flags: Flags): Promise<void> {
  const { corpus, protocol, how, settings, runs } = evaluated;
  const own = flags.json ? [] : centralLimitSections(corpus, [{ name: settings.scorer, runs }]);
  if (own.length > 0) print();
  printSections(own);
  if (!flags.html) return;

  // A replay refits over a hundred times, and each fit of `evolved` takes seconds.
  const all = SCORERS.filter((name) => name !== 'evolved' || protocol.name !== 'replay');
  const names = flags.scorer ? [flags.scorer] : all;
  const progress = await startProgress('Comparing', names.length);
  const contenders: Contender[] = [];
  for (const name of names) progress.update(contenders.push(await contenderOf(name, evaluated)));
  progress.stop();

  const { spam, ham } = sizeOf(corpus);
  const blocks = [{ text: `${spam} spam and ${ham} ham, ${how}.` }, ...comparison(contenders)];
  const sections = [
    { title: 'On mail that they did not train on', blocks },
    ...centralLimitSections(corpus, contenders),
  ];
  await writeReport(flags.html, 'Scorers side by side', sections);
}
