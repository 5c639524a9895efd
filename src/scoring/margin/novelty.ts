// How much of a message's header is new to the training. The Spam cutoff is set by the ham that trained, and
// says little of a first newsletter or invoice. So mail that is more novel than most spam needs more margin.
import { ZONES, Zone } from '../../tokens/tokens.ts';
import type { Matrix } from './matrix.ts';

const HEADER_ZONES: number[] = [Zone.headline, Zone.header, Zone.wholeFields];
/** This share of the spam that trained counts as usual. */
const USUAL_SHARE = 0.9;
/** The margin that is asked for each unit of novelty beyond the usual. */
export const NOVELTY_PENALTY = 1.5;

/** From 0 to 1, given for each zone how many features a message has, and how many of those are unseen. */
export function noveltyOf(all: Int32Array, unseen: Int32Array): number {
  return HEADER_ZONES.reduce((sum, zone) => sum + unseen[zone] / (all[zone] + 1), 0) / HEADER_ZONES.length;
}

/** The novelty that most spam stays below. For each row, a feature that no other row has counts as unseen. */
export function usualNovelty({ rows, counts: { spam, ham } }: Matrix): number {
  const [all, unseen] = [new Int32Array(ZONES), new Int32Array(ZONES)];
  const own = Float64Array.from(
    rows.filter(({ sign }) => sign > 0),
    ({ cells }) => {
      for (const zone of HEADER_ZONES) {
        const start = zone === 0 ? ZONES : cells[zone - 1];
        all[zone] = cells[zone] - start;
        unseen[zone] = 0;
        for (let at = start; at < cells[zone]; at++)
          if (spam[cells[at]] + ham[cells[at]] === 1) unseen[zone]++;
      }
      return noveltyOf(all, unseen);
    },
  );
  return own.sort()[Math.floor(USUAL_SHARE * own.length)] ?? 1;
}
