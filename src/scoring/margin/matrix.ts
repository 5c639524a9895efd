// The training examples as rows of feature numbers, read in one pass. Their order makes no difference.

import type { Label } from '../../message/example.ts';
import { withRoom } from '../../tokens/arrays.ts';
import { type Hashes, hashOf } from '../../tokens/hash.ts';
import { TokenCounts } from '../../tokens/token-counts.ts';
import { analyse } from '../../tokens/tokenize.ts';
import { type Tokens, ZONES } from '../../tokens/tokens.ts';
import { type SenderKeys, senderKeysOf } from '../../traits/history.ts';
import { ownTraits } from '../../traits/traits.ts';
import type { Counts, LiveExample } from '../scorer.ts';
import type { Prior } from './prior.ts';

export interface Row {
  fingerprint: string;
  label: Label;
  labeller: string;
  /** 1 for spam, −1 for ham. */
  sign: number;
  /** The margin that imported counts would give it by themselves. */
  prior: number;
  /** Where in this array each zone's features end, and then the features, zone by zone. */
  cells: Int32Array;
  /** The numbers of the traits that it has by itself. */
  traits: number[];
  senderKeys: SenderKeys;
  /** The hash of the sender's site if it looks like mail from a business, and else 0. */
  business: number;
}

export interface Matrix {
  /** In fingerprint order. */
  rows: Row[];
  size: Counts;
  /** The commonest have the lowest numbers, so that what most rows need lies close together in memory. */
  features: Hashes;
  /** For each feature, how many rows of each class have it. */
  counts: Record<keyof Counts, Int32Array>;
  /** For each feature, the scale that imported counts would give it by themselves. Empty without imports. */
  floors: Float32Array;
}

/** Rows share blocks of this many cells, so that nothing is copied as the matrix grows. */
const BLOCK = 1 << 18;

/** Fills a row's cells. Each zone's place first holds its count, then where it starts, and at last where it ends. */
function fill(cells: Int32Array, { length, zone }: Tokens, numbers: Int32Array): void {
  for (let at = 0; at < length; at++) cells[zone[at]]++;
  for (let each = 0, start = ZONES; each < ZONES; each++) {
    const count = cells[each];
    cells[each] = start;
    start += count;
  }
  for (let at = 0; at < length; at++) cells[cells[zone[at]]++] = numbers[at];
}

/** Numbers the features anew in the cells, by falling count and then as they first occur. Gives the old numbers. */
function renumber({ rows, features, counts: { spam, ham } }: Matrix): Int32Array {
  // For each count, the number that the next feature with that count gets.
  const next = new Int32Array(rows.length + 1);
  for (let old = 0; old < features.length; old++) next[spam[old] + ham[old] - 1]++;
  for (let count = rows.length - 1; count >= 0; count--) next[count] += next[count + 1];

  const olds = new Int32Array(features.length);
  const news = new Int32Array(features.length).fill(-1);
  for (const { cells } of rows) {
    for (let at = ZONES; at < cells.length; at++) {
      const old = cells[at];
      if (news[old] < 0) {
        news[old] = next[spam[old] + ham[old]]++;
        olds[news[old]] = old;
      }
      cells[at] = news[old];
    }
  }
  return olds;
}

function reorder(column: Int32Array, olds: Int32Array, spare: Int32Array): void {
  for (let feature = 0; feature < olds.length; feature++) spare[feature] = column[olds[feature]];
  column.set(spare);
}

export class MatrixBuilder {
  private readonly prior: Prior;
  private readonly rows: Row[] = [];
  private readonly size: Counts = { spam: 0, ham: 0 };
  private counts = new TokenCounts();
  private floors = new Float32Array(0);
  private block = new Int32Array(0);

  /** `prior` must come from `priorOf`, with no example counted yet. */
  constructor(prior: Prior) {
    this.prior = prior;
  }

  add({ fingerprint, example, label, labeller = '' }: LiveExample): void {
    const { prior, counts } = this;
    const { features, mail } = analyse(example);
    const numbers = counts.addAll(features, Number(label === 'spam'), Number(label === 'ham'));
    const cells = this.allot(ZONES + features.length);
    fill(cells, features, numbers);
    this.rows.push({
      fingerprint,
      label,
      labeller,
      sign: label === 'spam' ? 1 : -1,
      prior: prior.weigh(features),
      cells,
      traits: ownTraits(mail),
      senderKeys: senderKeysOf(mail),
      business: mail.goesByDomain && mail.images.length > 0 ? hashOf(mail.sender.host.site).high : 0,
    });
    this.size[label]++;
    if (prior.trust < 1) this.floors = withRoom(this.floors, counts.index.length);
    for (let at = 0; at < prior.length; at++) this.floors[numbers[at]] = prior.floors[at];
  }

  private allot(length: number): Int32Array {
    if (this.block.length < length) this.block = new Int32Array(Math.max(BLOCK, length));
    const cells = this.block.subarray(0, length);
    this.block = this.block.subarray(length);
    return cells;
  }

  /** To be called once. */
  finish(): Matrix {
    const { rows, size, floors } = this;
    const { spam, ham, index } = this.counts;
    const { length, low, high } = index;
    // Frees the index's slots.
    this.counts = new TokenCounts();
    rows.sort((a, b) => (a.fingerprint < b.fingerprint ? -1 : 1));
    const matrix = { rows, size, features: { length, low, high }, counts: { spam, ham }, floors };
    const olds = renumber(matrix);
    const spare = new Int32Array(length);
    for (const column of [low, high, spam, ham]) reorder(column, olds, spare);
    if (floors.length > 0) reorder(new Int32Array(floors.buffer), olds, spare);
    return matrix;
  }
}
