import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HashIndex } from '../../../src/tokens/hash-index.ts';

test('hashes are numbered as they first come, through growth and clearing', () => {
  const batch = fc.record({ first: fc.nat(9000), length: fc.nat(3000), isCleared: fc.boolean() });
  fc.assert(
    fc.property(fc.array(batch, { maxLength: 6 }), (batches) => {
      const index = new HashIndex();
      const known = new Map();
      for (const { first, length, isCleared } of batches) {
        if (isCleared) for (const each of [index, known]) each.clear();
        // Many share one half of their hash, and some come twice.
        const keys = Array.from({ length }, (_, at) => first + (at % 2500));
        const [low, high] = [
          Int32Array.from(keys, (key) => key >> 4),
          Int32Array.from(keys, (key) => -(key & 15)),
        ];
        expect(keys.map((_, at) => index.find(low[at], high[at]))).toEqual(
          keys.map((key) => known.get(key) ?? -1),
        );
        for (const key of keys) if (!known.has(key)) known.set(key, known.size);
        const numbers = new Int32Array(length);
        index.addAll({ length, low, high }, numbers);
        expect([...numbers]).toEqual(keys.map((key) => known.get(key)));
        expect(index.length).toBe(known.size);
      }
    }),
    { numRuns: 30 },
  );
});
