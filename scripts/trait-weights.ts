// Fits the traits' starting weights to labelled mail from several sites.
import type { Sample } from '../src/lab/corpus.ts';
import { type Inputs, newtonStep } from '../src/scoring/logistic.ts';
import { Senders } from '../src/scoring/margin/senders.ts';
import { analyse } from '../src/tokens/tokenize.ts';
import { senderKeysOf } from '../src/traits/history.ts';
import { ownTraits, TRAITS, type TraitWeights } from '../src/traits/traits.ts';

/** A corpus, and as how many messages each of its classes counts at most, so that no one site sets the weights. */
export type Teacher = [samples: Sample[], worth: number];

export const WORTH = { presentDay: 100, old: 30 };

/** Without data, a trait adds these log odds. A sign of ham counts for less, since a spammer can choose to show it. */
const PRIOR = { spam: 1, ham: -0.5, precision: 1.5 };
const STEPS = 15;

function casesOf([samples, worth]: Teacher): { inputs: Inputs; target: number; share: number }[] {
  const rows = samples.map(({ example, label }) => {
    const { mail } = analyse(example);
    return { label, senderKeys: senderKeysOf(mail), traits: ownTraits(mail) };
  });
  const senders = new Senders(rows);
  const spam = rows.filter(({ label }) => label === 'spam').length;
  return rows.map((row) => {
    const places = [...senders.traitsWithout(row), ...row.traits];
    const share = Math.min(1, worth / (row.label === 'spam' ? spam : rows.length - spam));
    return { inputs: { places, values: places.map(() => 1) }, target: Number(row.label === 'spam'), share };
  });
}

export function traitWeights(teachers: Teacher[]): TraitWeights {
  const cases = teachers.flatMap(casesOf);
  const [inputs, targets, shares] = [
    cases.map((one) => one.inputs),
    cases.map((one) => one.target),
    cases.map((one) => one.share),
  ];
  const signs = TRAITS.map(({ sign }) => (sign === 'spam' ? 1 : -1));
  const belief = {
    means: signs.map((sign) => (sign > 0 ? PRIOR.spam : PRIOR.ham)),
    precisions: signs.map(() => PRIOR.precision),
  };
  let weights = belief.means;
  for (let step = 0; step < STEPS; step++) weights = newtonStep(weights, inputs, targets, shares, belief);
  // Only a site's own training may turn a trait round.
  return Object.fromEntries(
    TRAITS.map(({ name }, at) => [name, weights[at] * signs[at] > 0 ? Number(weights[at].toFixed(2)) : 0]),
  );
}
