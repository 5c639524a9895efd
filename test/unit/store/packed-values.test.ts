import fc from 'fast-check';
import { expect, test } from 'vitest';
import { unpacks } from '../../../src/store/packed-values.ts';
import { openStore } from '../../../src/store/store.ts';
import { scratch } from '../../support/scratch.ts';

const store = openStore(scratch());
const raw = store.root.openDB({ name: 'importRows', encoding: 'binary' });

function packed(bytes) {
  return store.write(() => {
    store.tables.importRows.putSync('rows', bytes);
    return raw.getBinary('rows');
  });
}

const stretch = fc
  .tuple(fc.uint8Array({ minLength: 1, maxLength: 600, size: 'max' }), fc.integer({ min: 0, max: 2000 }))
  .map(([pattern, length]) => Buffer.alloc(length, pattern));

test('all that lmdb packs unpacks, and not with a byte missing or added', () => {
  fc.assert(
    fc.property(fc.array(stretch), (stretches) => {
      const value = packed(Buffer.concat(stretches));
      expect(unpacks(value)).toBe(true);
      if (value[0] !== 254) return;
      expect(unpacks(value.subarray(0, -1))).toBe(false);
      expect(unpacks(Buffer.concat([value, Buffer.of(0)]))).toBe(false);
    }),
    { seed: 20020816 },
  );
});

test.each([
  ['a short value that starts like a packed one', Buffer.of(251), 254],
  ['a value of 16 MB, which has a longer header', Buffer.alloc(2 ** 24, 'rows'), 255],
])('%s unpacks', (_, bytes, mark) => {
  const value = packed(bytes);
  expect([value[0], unpacks(value)]).toEqual([mark, true]);
});

test.each([
  ['an unknown mark', [251, 0, 0, 1, 0x10, 65]],
  ['half a header', [255, 0, 0]],
  ['a match before the start', [254, 0, 0, 6, 0x10, 65, 2, 0, 0x10, 65]],
  ['a length that never ends', [254, 0, 0, 1, 0xf0, 255, 255]],
])('a value with %s does not unpack', (_, bytes) => {
  expect(unpacks(Buffer.from(bytes))).toBe(false);
});
