// Whether two messages are near copies, by MinHash sketches of their words (Broder, 1997). Pure.
import { hash } from 'node:crypto';
import { attachmentsOf } from '../message/attachments.ts';
import { type Example, fieldValue } from '../message/example.ts';
import { linksOf } from '../message/links.ts';
import { siteOf } from '../message/site.ts';
import { hashOf } from './hash.ts';
import { tokenize } from './tokenize.ts';
import { SEEN_ZONES } from './visible-words.ts';

/** Hashes alone: a string cut from a message keeps all of that message's text in memory. */
export interface Sketch {
  /** The sites that it links to and the kinds of its attachments. A forgery copies the words, but not these. */
  outline: string;
  sender: number;
  subject: number;
  /** For each of `HASHES` orders of all words, some bits of the first word that the message has. */
  minima: Uint16Array;
}

const HASHES = 128;
const BANDS = 12;
const ROWS = 4;
/** A shared footer can make short messages look alike, so less than `ALIKE` needs one sender or subject. */
const ALIKE = 0.9;
const ALIKE_IF_RELATED = 0.7;

const MULTIPLIERS = Int32Array.from({ length: HASHES }, (_, at) => hashOf(`${at} order`).high | 1);

function minimaOf(example: Example): Uint16Array {
  const tokens = tokenize(example);
  const least = new Int32Array(HASHES).fill(2 ** 31 - 1);
  for (let at = 0; at < tokens.length; at++) {
    if (!SEEN_ZONES.includes(tokens.zone[at])) continue;
    const word = tokens.low[at] ^ tokens.high[at];
    for (let order = 0; order < HASHES; order++) {
      const place = Math.imul(word, MULTIPLIERS[order]);
      if (place < least[order]) least[order] = place;
    }
  }
  return new Uint16Array(least);
}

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
    minima: minimaOf(example),
  };
}

/** The share of their words that two near copies have in common, or 0 for any other two messages. */
export function likeness(a: Sketch, b: Sketch): number {
  if (a.outline !== b.outline) return 0;
  let same = 0;
  for (let order = 0; order < HASHES; order++) if (a.minima[order] === b.minima[order]) same++;
  const isRelated = a.sender === b.sender || a.subject === b.subject;
  return same / HASHES >= (isRelated ? ALIKE_IF_RELATED : ALIKE) ? same / HASHES : 0;
}

/** Keys of which near copies very likely share one, and other messages none. */
export function bandsOf({ outline, minima }: Sketch): number[] {
  const start = hashOf(outline).high;
  return Array.from({ length: BANDS }, (_, band) =>
    minima
      .subarray(band * ROWS, (band + 1) * ROWS)
      .reduce((key, minimum) => Math.imul(key ^ minimum, 0x2c1b3c6d) ^ (key >>> 15), start + band),
  );
}
