// The waiting mail in groups of near copies, and the order in which to ask about them. It holds no
// message text, reads no store, and takes constant time for each message that comes or goes.
import type { Example } from '../message/example.ts';
import type { Band, Wordlist } from '../scoring/scorer.ts';
import type { Waiting } from '../store/tables.ts';
import { bandsOf, likeness, type Sketch, sketchOf } from './likeness.ts';
import { Reach, slotsOf } from './reach.ts';

export interface Item extends Waiting {
  fingerprint: string;
  /** These two and `spamicity` are by the latest scoring. Rounds count the changes to the model. */
  band: Band;
  round: number;
  /** Its label was undone. The model may still lean on that label, so its band is not to be trusted. */
  isRecalled: boolean;
  /** To its group's founder, from 0 to 1. */
  likeness: number;
  /** How far its label would carry, as of its last `rescore`. */
  reach: number;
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

/** How much a label on the group would teach: most where the scorer leans neither way, and it carries far. */
function worthOf(group: Group): number {
  const worths = group.map(({ spamicity, reach }) => (1 - Math.abs(2 * spamicity - 1)) * (1 + reach));
  return worths.reduce((sum, worth) => sum + worth) / group.length;
}

/** The most typical first. */
function inShowingOrder(members: Item[]): Group {
  return members.sort((a, b) => b.likeness - a.likeness || a.time - b.time);
}

export class Backlog {
  private readonly places = new Map<string, { item: Item; family: Family; slots: Int32Array }>();
  private readonly reach = new Reach();
  private readonly families = new Set<Family>();
  /** One family for each key, so a message is compared with a dozen others at most. */
  private readonly byBand = new Map<number, Family>();

  get(fingerprint: string): Item | undefined {
    return this.places.get(fingerprint)?.item;
  }

  *items(): Generator<Item> {
    for (const { item } of this.places.values()) yield item;
  }

  add(scored: Omit<Item, 'likeness' | 'reach' | 'skippedAt'>, example: Example): Item {
    const sketch = sketchOf(example);
    const bands = bandsOf(sketch);
    const item: Item = { ...scored, likeness: 0, reach: 0, skippedAt: 0 };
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
    const slots = slotsOf(example);
    this.places.set(item.fingerprint, { item, family, slots });
    if (item.band === 'Unsure') this.reach.count(slots, 1);
    return item;
  }

  /** Takes a new score. A message has its place in the order only after this. */
  rescore(
    fingerprint: string,
    scoring: Pick<Item, 'band' | 'spamicity' | 'round'>,
    example: Example,
    wordlist: Wordlist,
  ): void {
    const place = this.places.get(fingerprint);
    if (!place) return;
    const { item, slots } = place;
    const isUnsure = scoring.band === 'Unsure';
    if (isUnsure !== (item.band === 'Unsure')) this.reach.count(slots, isUnsure ? 1 : -1);
    Object.assign(item, scoring, { reach: isUnsure ? this.reach.of(example, wordlist) : 0 });
  }

  remove(fingerprint: string): void {
    const place = this.places.get(fingerprint);
    if (!place) return;
    const { item, family, slots } = place;
    if (item.band === 'Unsure') this.reach.count(slots, -1);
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

  /** The wanted messages in groups: those that would teach most first, and those put off last. */
  groups(isWanted: (item: Item) => boolean): Group[] {
    const ranked: { group: Group; worth: number }[] = [];
    for (const { members } of this.families) {
      const group = inShowingOrder([...members].filter(isWanted));
      if (group.length > 0) ranked.push({ group, worth: worthOf(group) });
    }
    ranked.sort(
      (a, b) =>
        a.group[0].skippedAt - b.group[0].skippedAt || b.worth - a.worth || b.group[0].time - a.group[0].time,
    );
    return ranked.map(({ group }) => group);
  }
}
