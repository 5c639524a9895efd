// Whether two messages are near copies, for grouping the review queue. Pure.
import { hash } from 'node:crypto';
import { attachmentsOf, type Example, fieldValue } from '../message/example.ts';
import { linksOf } from '../message/links.ts';
import { siteOf } from '../message/site.ts';
import { hashOf } from './hash.ts';
import { EMPTY, fillSketch, overlap } from './minhash.ts';
import { tokenize } from './tokenize.ts';
import { hashesIn, SEEN_ZONES } from './tokens.ts';

/** It holds only hashes, since a string cut from a message would keep all of that message's text in memory. */
export interface Sketch {
  /** The sites that it links to and the kinds of its attachments. A forgery copies the words, but not these. */
  outline: string;
  sender: number;
  subject: number;
  /** The MinHash sketch of its visible words. */
  minima: Int32Array;
}

const BUCKETS = 128;
const BANDS = 12;
const ROWS = 4;
/** A shared footer can make short messages look alike, so less than `ALIKE` needs one sender or subject. */
const ALIKE = 0.9;
const ALIKE_IF_RELATED = 0.7;

function outlineOf(example: Example): string {
  const sites = linksOf(example).map(({ host }) => siteOf(host));
  const attached = attachmentsOf(example).map(
    ({ name, type }) => `${type}${/\.[^.]*$/.exec(name)?.[0].toLowerCase() ?? ''}`,
  );
  return [...new Set([...sites, ...attached])].sort().join(' ');
}

export function sketchOf(example: Example): Sketch {
  return {
    outline: hash('sha256', outlineOf(example), 'base64'),
    sender: hashOf(fieldValue(example, 'from').toLowerCase()).high,
    subject: hashOf(fieldValue(example, 'subject').toLowerCase().replace(/\d+/g, '0')).high,
    minima: fillSketch(new Int32Array(BUCKETS), hashesIn(tokenize(example), SEEN_ZONES)),
  };
}

/** The share of their words that two near copies have in common, or 0 for any other two messages. */
export function likeness(a: Sketch, b: Sketch): number {
  if (a.outline !== b.outline) return 0;
  const share = overlap(a.minima, b.minima);
  const isRelated = a.sender === b.sender || a.subject === b.subject;
  return share >= (isRelated ? ALIKE_IF_RELATED : ALIKE) ? share : 0;
}

/** Index keys: near copies very likely have one in common, and other messages none. */
export function bandsOf({ outline, minima }: Sketch): number[] {
  return Array.from({ length: BANDS }, (_, band) => {
    const first = band * Math.floor(BUCKETS / BANDS);
    let key = hashOf(outline).high + band;
    // A short message leaves most buckets empty, so a band takes the next ones that are filled.
    for (let step = 0, rows = 0; step < BUCKETS && rows < ROWS; step++) {
      const minimum = minima[(first + step) % BUCKETS];
      if (minimum === EMPTY) continue;
      key = Math.imul(key ^ minimum, 0x2c1b3c6d) ^ (key >>> 15);
      rows++;
    }
    return key;
  });
}
