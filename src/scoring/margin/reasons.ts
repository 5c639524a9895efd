// Why the default scorer gave a message its band, in sentences that a postmaster can pass on.
import type { Example } from '../../message/example.ts';
import { type Features, Zone } from '../../tokens/tokens.ts';
import { BODY_TRAITS } from '../../traits/body.ts';
import { HEADER_TRAITS } from '../../traits/header.ts';
import { LINK_TRAITS } from '../../traits/links.ts';
import { SENDER_TRAITS } from '../../traits/sender.ts';
import { TRAITS } from '../../traits/traits.ts';
import { likeness, type Reason, sentencesFor, totalOf, wording } from '../reasons.ts';
import type { Band } from '../scorer.ts';
import type { Weighed } from './margin.ts';

/** What adds fewer log odds than this is not worth a sentence. */
const LEAST_WEIGHT = 0.2;
/** Each further trait of one topic ranks by this share of the last, so that the reasons cover several. */
const REPEAT_SHARE = 0.5;
const TOPICS: (typeof TRAITS)[] = [SENDER_TRAITS, HEADER_TRAITS, LINK_TRAITS, BODY_TRAITS];

/** What a person can tell apart in a message, beside its wording, and the zones of each. */
const ASPECTS: [name: string, zones: Zone[]][] = [
  ['its From/Subject lines', [Zone.headline, Zone.headlineShape]],
  ['its technical headers', [Zone.header, Zone.fieldOrder]],
  ['its layout', [Zone.layout, Zone.tagOrder, Zone.markup]],
  ['its links', [Zone.links]],
];

function isTelling({ weight }: { weight: number }): boolean {
  return Math.abs(weight) >= LEAST_WEIGHT;
}

/** The wording, and then one sentence for all other aspects that push one way. */
function likenesses(example: Example, features: Features, terms: number[]): Reason[] {
  const weightIn = (zones: Zone[]): number =>
    terms.reduce((sum, term, at) => (zones.includes(features.zone[at] as Zone) ? sum + term : sum), 0);
  const words = terms
    .slice(0, features.tokenCount)
    .flatMap((weight, at) => (features.zone[at] === Zone.text ? { token: features.text(at), weight } : []));
  const aspects = ASPECTS.map(([name, zones]) => ({ name, weight: weightIn(zones) })).filter(isTelling);
  const sides = [1, -1].map((sign) => aspects.filter(({ weight }) => sign * weight > 0));
  return [
    wording(example, words, weightIn([Zone.text, Zone.opening])),
    ...sides.map((side) =>
      likeness(
        side.map(({ name }) => name),
        totalOf(side),
      ),
    ),
  ].filter(isTelling);
}

/** Traits that say the same are one reason. */
function ofTraits({ mail, traits }: Weighed, weights: number[]): Reason[] {
  const reasons = new Map<string, Reason & { topic: number }>();
  for (const number of traits) {
    const trait = TRAITS[number];
    const lost = TRAITS.reduce(
      (sum, { name }, at) => (trait.rulesOut?.includes(name) ? sum - weights[at] : sum),
      0,
    );
    const weight = weights[number] + lost;
    // A site's training may have turned a trait round, and its sentence would then mislead.
    if (weight > 0 !== (trait.sign === 'spam')) continue;
    const says = trait.says(mail);
    const topic = TOPICS.findIndex((list) => list.includes(trait));
    reasons.set(says, { says, topic, weight: weight + (reasons.get(says)?.weight ?? 0) });
  }
  const telling = [...reasons.values()]
    .filter(isTelling)
    .sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
  return telling.map(({ says, topic, weight }, at) => {
    const earlier = telling
      .slice(0, at)
      .filter((other) => other.topic === topic && other.weight * weight > 0);
    return { says, weight: weight * REPEAT_SHARE ** earlier.length };
  });
}

function whyUnsure({ caution, dispute }: Weighed): string | undefined {
  if (dispute !== 0)
    return `It is Unsure because a near copy from the same sender was labelled ${dispute > 0 ? 'spam' : 'ham'}.`;
  if (caution !== 0)
    return 'It is much like spam, but may be good mail of a kind that has not been trained here.';
  return undefined;
}

/** `terms` are the log odds that each feature adds. */
export function reasonsFor(
  example: Example,
  weighed: Weighed,
  terms: number[],
  traitWeights: number[],
  band: Band,
): string[] {
  const reasons = [...ofTraits(weighed, traitWeights), ...likenesses(example, weighed.features, terms)];
  return sentencesFor(band, reasons, whyUnsure(weighed));
}
