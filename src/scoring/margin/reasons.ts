// Why a message got its band, in sentences that a postmaster can pass on.
import { type Features, Zone } from '../../tokens/tokens.ts';
import { TRAITS } from '../../traits/traits.ts';
import type { Band } from '../scorer.ts';
import type { Weighed } from './margin.ts';

const MOST_REASONS = 5;
const QUOTED_WORDS = 4;
/** What adds fewer log odds than this is not worth a sentence. */
const LEAST_WEIGHT = 0.2;

/** The sides of a message that a person can tell apart, and the zones of each. */
const SIDES: [subject: string, zones: Zone[]][] = [
  ['Its wording is like that of', [Zone.text, Zone.opening]],
  ["Its subject and its sender's name are like those of", [Zone.headline, Zone.headlineShape]],
  ['Its header is like that of', [Zone.header, Zone.fieldOrder]],
  ['Its layout is like that of', [Zone.layout, Zone.tagOrder, Zone.markup]],
  ['Its links are like those of', [Zone.links]],
];

function tellingWords(features: Features, terms: number[], sign: number): string {
  const words = [...terms.keys()]
    .filter((at) => at < features.tokenCount && features.zone[at] === Zone.text && sign * terms[at] > 0)
    .sort((a, b) => sign * (terms[b] - terms[a]))
    .map((at) => features.text(at))
    .filter((word) => /^\p{L}+$/u.test(word));
  return words
    .slice(0, QUOTED_WORDS)
    .map((word) => `"${word}"`)
    .join(', ');
}

function ofSides(features: Features, terms: number[]): [string, number][] {
  return SIDES.map(([subject, zones]) => {
    const weight = terms.reduce(
      (sum, term, at) => (zones.includes(features.zone[at] as Zone) ? sum + term : sum),
      0,
    );
    const words = zones[0] === Zone.text ? tellingWords(features, terms, Math.sign(weight)) : '';
    return [`${subject} earlier ${weight > 0 ? 'spam' : 'good mail'}${words && `: ${words}`}.`, weight];
  });
}

/** Spam and Ham get the reasons for that band, and Unsure those of both sides. */
export function reasonsFor(weighed: Weighed, terms: number[], traitWeights: number[], band: Band): string[] {
  const { features, mail, traits, caution, dispute } = weighed;
  // A site's training may have turned a trait round, and its sentence would then mislead.
  const ofTraits = traits
    .filter((trait) => traitWeights[trait] > 0 === (TRAITS[trait].sign === 'spam'))
    .map((trait): [string, number] => [TRAITS[trait].says(mail), traitWeights[trait]]);
  const sums = new Map<string, number>();
  for (const [sentence, weight] of [...ofTraits, ...ofSides(features, terms)])
    sums.set(sentence, (sums.get(sentence) ?? 0) + weight);
  const strength = (weight: number): number =>
    band === 'Unsure' ? Math.abs(weight) : band === 'Spam' ? weight : -weight;
  const ranked = [...sums]
    .filter(([, weight]) => strength(weight) >= LEAST_WEIGHT)
    .sort((a, b) => strength(b[1]) - strength(a[1]));
  // What a person can check for themselves comes before a likeness to other mail, in up to three sentences.
  const isTrait = ([sentence]: [string, number]): boolean => ofTraits.some(([own]) => own === sentence);
  const sentences = [...ranked.filter(isTrait).slice(0, 3), ...ranked].map(([sentence]) => sentence);
  if (dispute !== 0)
    sentences.unshift(`A near copy from the same sender was labelled ${dispute > 0 ? 'spam' : 'ham'}.`);
  else if (caution !== 0 && band === 'Unsure')
    sentences.unshift('It is much like spam, but may be good mail of a kind that has not been trained here.');
  return [...new Set(sentences)].slice(0, MOST_REASONS);
}
