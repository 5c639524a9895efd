import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutoffsFrom } from '../../../src/scoring/cutoffs.ts';
import { seeded } from '../../../src/scoring/random.ts';

function normal(count, mean, random) {
  const draw = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  return Array.from({ length: count }, () => mean + 0.5 * draw());
}

test.each([25, 100, 5000])('from %i scores a class, new ham stays within the allowed share', (count) => {
  const random = seeded(count);
  const later = normal(50_000, -1, random);
  let marked = 0;
  for (let draw = 0; draw < 20; draw++) {
    const { spam } = cutoffsFrom(normal(count, 1, random), normal(count, -1, random), 0.001);
    marked += later.filter((score) => score >= spam).length / later.length / 20;
  }
  expect(marked).toBeLessThan(0.001);
  expect(marked).toBeGreaterThan(0.00005);
});

test('any scores give finite cutoffs with room for Unsure between them', () => {
  const scores = fc.array(fc.double({ min: -3, max: 3, noNaN: true }), { minLength: 1 });
  fc.assert(
    fc.property(scores, scores, fc.constantFrom(0.00001, 0.001, 0.1), (spamScores, hamScores, share) => {
      const { ham, spam } = cutoffsFrom(spamScores, hamScores, share);
      expect(Number.isFinite(ham + spam)).toBe(true);
      expect(ham).toBeLessThan(spam);
    }),
  );
});
