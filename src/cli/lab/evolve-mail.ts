// `evolve` on the owner's mail: breeds a rule, tries it on unseen mail, and saves it in the store.
import type { Config } from '../../config/schema.ts';
import type { ScoringSettings } from '../../config/sections/scoring.ts';
import { contender, standings } from '../../lab/contest.ts';
import { evolveSections, findingsOf } from '../../lab/evolve/findings.ts';
import { comparison } from '../../lab/report/comparison.ts';
import { casesOf } from '../../scoring/evolved/cases.ts';
import { featureNames, textOf } from '../../scoring/evolved/features.ts';
import type { Rule } from '../../scoring/evolved/rule.ts';
import { type Effort, LEAST_MAIL, rowsOf, ruleFrom } from '../../scoring/evolved/search.ts';
import { missingTraining } from '../../scoring/missing.ts';
import { changeLayers } from '../../store/applied.ts';
import { openStore } from '../../store/store.ts';
import { printJson, remark } from '../output.ts';
import { startProgress } from '../progress.ts';
import { applyIfBetter } from './apply.ts';
import { printSections, writeReport } from './findings.ts';
import { type CorpusFlags, namesMail } from './samples.ts';
import { liveSettings, readField } from './search-mail.ts';

export interface EvolveFlags extends CorpusFlags, Partial<Effort> {
  csv?: string;
  testCsv?: string;
  json?: boolean;
  html?: string;
  apply?: boolean;
}

/** Runs a search that calls `step` after each generation. */
export async function withProgress<T>(effort: Effort, search: (step: () => void) => T): Promise<T> {
  const progress = await startProgress('Evolving', effort.runs * effort.generations);
  let done = 0;
  const result = search(() => progress.update(++done));
  progress.stop();
  return result;
}

/** Tells whether it saved the rule. Only `--apply` replaces one that gives the live verdicts, saved or fitted. */
function save(rule: Rule, live: ScoringSettings, config: Config): boolean {
  const store = openStore(config.data);
  const hasRule = live.rule || !missingTraining(store.state.examples, LEAST_MAIL);
  if (live.scorer === 'evolved' && hasRule) {
    remark('the rule is not saved, since an earlier one gives the verdicts; only --apply replaces that');
    return false;
  }
  // A rule that was only saved gives way, or each run would add a step to roll back.
  changeLayers(store, (layers) => [...(layers.at(-1)?.scorer ? layers : layers.slice(0, -1)), { rule }]);
  remark(`the rule is saved in ${config.data}; try it with "bogogate classify --scorer evolved"`);
  return true;
}

export async function evolveOnMail(flags: EvolveFlags, effort: Effort, config: Config): Promise<void> {
  const field = await readField(flags, config);
  const live = await liveSettings(config);
  const { rule, best } = await withProgress(effort, (step) => ruleFrom(field.train, effort, step));
  const texts = field.test.map(({ example, label }) => ({ text: textOf(example), label }));
  const findings = findingsOf(best, featureNames(rule.words), casesOf(rowsOf(texts, rule.words)));

  const layer = { scorer: 'evolved', rule } as const;
  const voters = await contender('evolved', { ...live, ...layer }, [field]);
  const rival = flags.apply ? await contender(`live ${live.scorer}`, live, [field]) : undefined;
  const contenders = rival ? [voters, rival] : [voters];
  const sections = [
    ...evolveSections(findings),
    {
      title: `The vote of ${rule.programs.length} winners, on the unseen mail`,
      blocks: comparison(contenders),
    },
  ];
  if (!flags.json) printSections(sections);
  await writeReport(flags.html, 'An evolved rule', sections);

  if (voters.cutoffs.spam > 1)
    remark(
      'this rule marks nothing as Spam: even its unanimous vote falls on more good mail than ham_as_spam allows',
    );
  const proposal = rival && { layer, challenger: voters, live: rival, isNamed: namesMail(flags) };
  const applied = proposal !== undefined && (await applyIfBetter(config, proposal));
  const saved = applied || save(rule, live, config);
  if (flags.json) printJson({ ...findings, unseen: standings(contenders), saved, applied });
}
