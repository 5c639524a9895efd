// Every trait. To add one, put it in the list of its kind, run `npm run starting-weights`, and raise MODEL_VERSION.
import type { Appearance } from './appearance.ts';
import { BODY_TRAITS } from './body.ts';
import { HEADER_TRAITS } from './header.ts';
import { HISTORY_TRAITS } from './history.ts';
import { LINK_TRAITS } from './links.ts';
import { SENDER_TRAITS } from './sender.ts';
import type { Trait } from './trait.ts';

const OWN_TRAITS = [...SENDER_TRAITS, ...HEADER_TRAITS, ...LINK_TRAITS, ...BODY_TRAITS];

/** A trait's number is its place here. */
export const TRAITS: Omit<Trait, 'holds'>[] = [...HISTORY_TRAITS, ...OWN_TRAITS];

/** For each trait by name, the log odds of spam that it adds. */
export type TraitWeights = Record<string, number>;

/** The numbers of the traits that a message has by itself. `historyTraits` gives the others. */
export function ownTraits(mail: Appearance): number[] {
  const numbers: number[] = [];
  for (let at = 0; at < OWN_TRAITS.length; at++)
    if (OWN_TRAITS[at].holds(mail)) numbers.push(HISTORY_TRAITS.length + at);
  return numbers;
}

export function byNumber(weights: TraitWeights): number[] {
  return TRAITS.map(({ name }) => weights[name] ?? 0);
}

export function sumOver(traits: number[], weights: ArrayLike<number>): number {
  let sum = 0;
  for (const trait of traits) sum += weights[trait];
  return sum;
}
