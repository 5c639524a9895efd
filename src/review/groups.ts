// The waiting mail in groups of near copies, and the order in which to ask about them. It holds no
// message text, reads no store, and takes constant time for each message that comes or goes.
import type { Example } from '../message/example.ts';
import type { Band } from '../scoring/scorer.ts';
import type { Waiting } from '../store/tables.ts';
import { DAY } from '../time.ts';
import { bandsOf, likeness, type Sketch, sketchOf } from '../tokens/near-copies.ts';

export interface Item extends Waiting {
  fingerprint: string;
  /** These two and `spamicity` are by the latest scoring. Rounds count the changes to the model. */
  band: Band;
  round: number;
  /** Its label was undone. The model may still lean on that label, so its band is not to be trusted. */
  isRecalled: boolean;
  /** To its group's founder, from 0 to 1. */
  likeness: number;
  /** When a person last put it off, or 0. */
  skippedAt: number;
}

/** Each member is a near copy of the founder itself, so no chain of small steps joins different mail. */
interface Family {
  founder: Sketch;
  members: Set<Item>;
}

/** Never empty. The first is the one to show. */
export type Group = Item[];

/** What the oldest message is worth, where the newest is worth 1 more. */
const WORTH_OF_OLDEST = 0.3;

/**
 * How much a label on the group would teach. Most is learnt where the scorer leans neither way, and from the
 * newest mail, which tomorrow's is most like. Copies add no words, but show that more such mail will come.
 */
function worthOf(group: Group, newness: (time: number) => number): number {
  let sum = 0;
  for (const { spamicity, time } of group) {
    sum += (1 - Math.abs(2 * spamicity - 1)) * (WORTH_OF_OLDEST + newness(time));
  }
  return (sum / group.length) * (1 + Math.log(group.length));
}

/** The most typical first. */
function inShowingOrder(members: Item[]): Group {
  return members.sort((a, b) => b.likeness - a.likeness || a.time - b.time);
}

export class Backlog {
  private readonly places = new Map<string, { item: Item; family: Family }>();
  private readonly families = new Set<Family>();
  /** One family for each key, so a message is compared with a dozen others at most. */
  private readonly byBand = new Map<number, Family>();

  get size(): number {
    return this.places.size;
  }

  get(fingerprint: string): Item | undefined {
    return this.places.get(fingerprint)?.item;
  }

  *items(): Generator<Item> {
    for (const { item } of this.places.values()) yield item;
  }

  add(scored: Omit<Item, 'likeness' | 'skippedAt'>, example: Example): void {
    const sketch = sketchOf(example);
    const bands = bandsOf(sketch);
    const item: Item = { ...scored, likeness: 0, skippedAt: 0 };
    let family: Family | undefined;
    for (const band of bands) {
      const candidate = this.byBand.get(band);
      const share = candidate ? likeness(sketch, candidate.founder) : 0;
      if (share <= item.likeness) continue;
      family = candidate;
      item.likeness = share;
    }
    if (!family) {
      family = { founder: sketch, members: new Set() };
      item.likeness = 1;
      this.families.add(family);
      for (const band of bands) this.byBand.set(band, family);
    }
    family.members.add(item);
    this.places.set(item.fingerprint, { item, family });
  }

  remove(fingerprint: string): void {
    const place = this.places.get(fingerprint);
    if (!place) return;
    const { item, family } = place;
    this.places.delete(fingerprint);
    family.members.delete(item);
    if (family.members.size > 0) return;
    this.families.delete(family);
    for (const band of bandsOf(family.founder))
      if (this.byBand.get(band) === family) this.byBand.delete(band);
  }

  /** The message and all its near copies. */
  familyOf(fingerprint: string): Item[] {
    return [...(this.places.get(fingerprint)?.family.members ?? [])];
  }

  /** From 1 for the newest message down to 0 for the oldest, if that is a day older or more. */
  private newness(): (time: number) => number {
    let [oldest, newest] = [Infinity, 0];
    for (const { item } of this.places.values()) {
      oldest = Math.min(oldest, item.time);
      newest = Math.max(newest, item.time);
    }
    const span = Math.max(newest - oldest, DAY);
    return (time) => 1 - (newest - time) / span;
  }

  /** The wanted messages in groups: those that would teach most first, and those put off last. */
  groups(isWanted: (item: Item) => boolean): Group[] {
    const newness = this.newness();
    const ranked: { group: Group; worth: number }[] = [];
    for (const { members } of this.families) {
      const group = inShowingOrder([...members].filter(isWanted));
      if (group.length > 0) ranked.push({ group, worth: worthOf(group, newness) });
    }
    ranked.sort(
      (a, b) =>
        a.group[0].skippedAt - b.group[0].skippedAt || b.worth - a.worth || b.group[0].time - a.group[0].time,
    );
    return ranked.map(({ group }) => group);
  }
}
