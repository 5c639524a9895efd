import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSequences, SEQUENCES } from '../../../src/training/folders/disk/mh.ts';
import { scratch } from '../../support/scratch.ts';

const number = fc.integer({ min: 1, max: 30 });
const ranges = fc.array(fc.tuple(number, number));

test('a message has a flag exactly if a range of its sequence holds its number', () => {
  const file = join(realpathSync(scratch()), SEQUENCES);
  const written = (own) => own.map(([from, to]) => (from === to ? from : `${from}-${to}`)).join('\n ');
  fc.assert(
    fc.property(ranges, ranges, ranges, fc.uniqueArray(number), (unseen, flagged, replied, numbers) => {
      const sequences = Object.entries({ unseen, cur: [[1, 30]], flagged, replied });
      writeFileSync(file, sequences.map(([name, own]) => `${name}: ${written(own)}\n`).join(''));
      const inside = (own) =>
        new Set(numbers.filter((n) => own.some(([from, to]) => n >= from && n <= to)).map(String));
      expect(readSequences(file, [SEQUENCES, ...numbers.map(String)])).toEqual({
        unseen: inside(unseen),
        answered: inside(replied),
      });
    }),
  );
});
