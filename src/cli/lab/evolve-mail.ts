// `evolve` on the owner's mail: breeds a rule, tries it on unseen mail, and saves it in the store.
import { evolveSections, findingsOf } from '../../lab/evolve/evolve-report.ts';
import { candidate, standings } from '../../lab/holdout.ts';
import { comparison } from '../../lab/report/comparison.ts';
import { casesOf } from '../../scoring/evolved/cases.ts';
import { featureNames, textOf } from '../../scoring/evolved/features.ts';
import type { Rule } from '../../scoring/evolved/rule.ts';
import {
  EFFORT_FOR_VOTERS,
  type Effort,
  LEAST_MAIL,
  rowsOf,
  ruleFrom,
} from '../../scoring/evolved/search.ts';
import { missingTraining } from '../../scoring/missing.ts';
import { changeLayers } from '../../store/applied.ts';
import { openStore } from '../../store/store.ts';
import type { Call } from '../command.ts';
import { printJson, remark, withProgress } from '../output.ts';
import { applyIfBetter } from './apply.ts';
import { readSearch, type Search, type SearchFlags } from './read-corpus.ts';
import { showReport } from './show.ts';

export interface EvolveFlags extends SearchFlags, Partial<Effort> {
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

export async function evolveOnMail({ config, flags }: Call<EvolveFlags>): Promise<void> {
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
