import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  clearedUpTo,
  isWellOrdered,
  labelOf,
  merged,
  NO_ENTRY,
  timeAfter,
  withLabel,
  without,
  withRepeats,
} from '../../../src/store/entry.ts';

// Few times and makers, so that ties and conflicts are common.
const time = fc.integer({ min: 1, max: 12 });
const maker = fc.record(
  {
    source: fc.constantFrom('review', 'train:/a'),
    user: fc.constantFrom('', 'ann'),
    run: fc.constantFrom('0000000a', '0000000b'),
    forUser: fc.constant(true),
  },
  { requiredKeys: ['source', 'user'] },
);
const rule = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.tuple(maker, time, fc.constantFrom('spam', 'ham')).map(
      ([by, time, label]) =>
        (entry) =>
          withLabel(entry, { ...by, time, label }),
    ),
  },
  fc.tuple(maker, time).map(
    ([by, now]) =>
      (entry) =>
        without(entry, ({ user }) => user === by.user, now),
  ),
  time.map((upTo) => (entry) => clearedUpTo(entry, upTo)),
  fc.tuple(fc.integer({ min: 1, max: 3 }), time).map(
    ([count, now]) =>
      (entry) =>
        withRepeats(entry, count, now),
  ),
);
const entry = fc.tuple(fc.array(rule, { maxLength: 6 }), time).map(([rules, storedAt]) => {
  const made = rules.reduce((sum, next) => next(sum), NO_ENTRY);
  return { ...made, storedAt: labelOf(made) ? storedAt : 0 };
});
const check = (...args) => fc.assert(fc.property(...args), { numRuns: 2000 });

test('the order of two entries makes no difference', () => {
  check(entry, entry, (a, b) => {
    expect(merged(a, b)).toEqual(merged(b, a));
    expect(isWellOrdered(merged(a, b))).toBe(true);
  });
});

test('what is known already changes nothing', () => {
  check(entry, entry, (a, b) => {
    const both = merged(a, b);
    expect(merged(a, structuredClone(a))).toBe(a);
    expect(merged(both, structuredClone(both))).toBe(both);
    expect(merged(both, b)).toBe(both);
  });
});

test('three entries give the same decisions however they are paired, and the same example once the results meet', () => {
  check(entry, entry, entry, (a, b, c) => {
    const [left, right] = [merged(merged(a, b), c), merged(a, merged(b, c))];
    expect({ ...left, storedAt: 0 }).toEqual({ ...right, storedAt: 0 });
    expect(merged(left, right).storedAt).toBe(Math.min(left.storedAt, right.storedAt));
  });
});

test('a label always comes with the example of one side', () => {
  check(entry, entry, (a, b) => {
    const both = merged(a, b);
    expect(labelOf(both) ? [a.storedAt, b.storedAt].filter(Boolean) : [0]).toContain(both.storedAt);
  });
});

test('a label or a forget wins over all that its host had seen, however slow its clock', () => {
  check(entry, entry, maker, (a, b, by) => {
    const seen = merged(a, b);
    const label = labelOf(seen) === 'spam' ? 'ham' : 'spam';
    expect(labelOf(merged(b, withLabel(seen, { ...by, label, time: 1 })))).toBe(label);
    expect(labelOf(merged(b, clearedUpTo(seen, timeAfter(seen, 1))))).toBeUndefined();
  });
});

test('a label that nightly runs flip for ever keeps a bounded entry, alike on every host', () => {
  const nights = [NO_ENTRY];
  for (let night = 1; night <= 200; night++) {
    const decision = { source: 'train:/a', user: '', run: `${night}`, time: night };
    nights.push(withLabel(nights.at(-1), { ...decision, label: night % 2 ? 'spam' : 'ham' }));
  }
  const [early, late] = [nights[70], nights[200]].map((either) => ({ ...either, storedAt: 1 }));
  expect(late.decisions).toHaveLength(50);
  expect(merged(late, early)).toBe(late);
  expect(merged(early, late)).toEqual(late);
});
