// Sorts the queued mail into groups of near copies, and ranks the groups by how much a label would teach. It
// holds no message text, reads no store, and takes constant time for each message that comes or goes.
import type { Example } from '../message/example.ts';
import type { Band } from '../scoring/scorer.ts';
import type { Waiting } from '../store/tables.ts';
import { DAY } from '../time.ts';
import { bandsOf, likeness, type Sketch, sketchOf } from '../tokens/near-copies.ts';

export interface Item extends Waiting {
  fingerprint: string;
  /** By the latest scoring, like `spamicity`. */
  band: Band;
  /** Which version of the model scored it. See `ReviewQueue.scored`. */
  round: number;
  /** Its label was undone. The model may still lean on that label, so its band is not to be trusted. */
  isUndone: boolean;
  family: Family;
  /** How like its family's first member it is, from 0 to 1. */
  likeness: number;
  /** When a person last skipped it, or 0. */
  skippedAt: number;
}

/** Each member is a near copy of the first one, the founder, so no chain of small changes joins different mail. */
interface Family {
  founder: Sketch;
  members: Set<Item>;
}

/** The members of a family that a listing selects, the most typical first. Never empty. */
export type Group = Item[];

/** The weight of the oldest message. The newest weighs 1 more. */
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

/** Scales a time from 1 for the newest message down to 0 for the oldest, if that is at least a day older. */
function newnessAmong(items: Iterable<Item>): (time: number) => number {
  let [oldest, newest] = [Infinity, 0];
  for (const { time } of items) {
    oldest = Math.min(oldest, time);
    newest = Math.max(newest, time);
  }
  return (time) => 1 - (newest - time) / Math.max(newest - oldest, DAY);
}

export class Backlog {
  /** By fingerprint. Only `add` and `remove` change it. */
  readonly items = new Map<string, Item>();
  private readonly families = new Set<Family>();
  /** One family for each MinHash band, so a message is compared with a dozen others at most. */
  private readonly byBand = new Map<number, Family>();

  add(scored: Omit<Item, 'family' | 'likeness' | 'skippedAt'>, example: Example): void {
    const sketch = sketchOf(example);
    const bands = bandsOf(sketch);
    const item: Item = {
      ...scored,
      family: { founder: sketch, members: new Set() },
      likeness: 0,
      skippedAt: 0,
    };
    for (const family of bands.flatMap((band) => this.byBand.get(band) ?? [])) {
      const share = likeness(sketch, family.founder);
      if (share > item.likeness) Object.assign(item, { family, likeness: share });
    }
    if (item.likeness === 0) {
      item.likeness = 1;
      this.families.add(item.family);
      for (const band of bands) this.byBand.set(band, item.family);
    }
    item.family.members.add(item);
    this.items.set(item.fingerprint, item);
  }

  remove(fingerprint: string): void {
    const item = this.items.get(fingerprint);
    if (!item) return;
    const { family } = item;
    this.items.delete(fingerprint);
    family.members.delete(item);
    if (family.members.size > 0) return;
    this.families.delete(family);
    for (const band of bandsOf(family.founder))
      if (this.byBand.get(band) === family) this.byBand.delete(band);
  }

  /** The wanted messages in groups: those that would teach most first, and skipped ones last. */
  groups(isWanted: (item: Item) => boolean): Group[] {
    const newness = newnessAmong(this.items.values());
    const ranked: { group: Group; worth: number }[] = [];
    for (const { members } of this.families) {
      const group = [...members].filter(isWanted).sort((a, b) => b.likeness - a.likeness || a.time - b.time);
      if (group.length > 0) ranked.push({ group, worth: worthOf(group, newness) });
    }
    ranked.sort(
      (a, b) =>
        a.group[0].skippedAt - b.group[0].skippedAt || b.worth - a.worth || b.group[0].time - a.group[0].time,
    );
    return ranked.map(({ group }) => group);
  }
}
