import { expect, test, vi } from 'vitest';
import { distrustedRows } from '../../../src/scoring/margin/labellers.ts';

/** Labels to which a model of everyone else's gives these log odds of spam. */
const labels = (labeller, label, count, logOdds) =>
  Array.from({ length: count }, () => ({ labeller, label, logOdds }));

const CAREFUL = ['ann', 'bob'].flatMap((user) => [
  ...labels(user, 'spam', 50, 5),
  ...labels(user, 'ham', 50, -5),
]);

function judged(...groups) {
  const rows = groups.flat();
  const heldOutOdds = vi.fn((held) => held.map((at) => rows[at].logOdds));
  return {
    distrusted: distrustedRows(rows, heldOutOdds, (at) => !rows[at].isBeyondDoubt).map((at) => rows[at]),
    calls: heldOutOdds.mock.calls,
    rows,
  };
}

test('labellers who agree are trusted', () => {
  expect(judged(CAREFUL).distrusted).toEqual([]);
});

test.each([
  ['spam', 'ham', -1],
  ['ham', 'spam', 1],
])(
  'one whose %s is mostly contradicted loses all labels of that class, and keeps the others',
  (label, other, against) => {
    const [wrong, unclear] = [labels('eve', label, 30, 5 * against), labels('eve', label, 5, 0)];
    const [right, others] = [labels('eve', label, 5, -5 * against), labels('eve', other, 30, 5 * against)];
    expect(judged(CAREFUL, others, right, wrong, unclear).distrusted).toEqual([
      ...right,
      ...wrong,
      ...unclear,
    ]);
  },
);

test('one who is contradicted in half of the labels is trusted', () => {
  expect(judged(CAREFUL, labels('eve', 'spam', 20, -5), labels('eve', 'spam', 20, 5)).distrusted).toEqual([]);
});

test('one whose mail is merely new to the others is trusted', () => {
  expect(judged(CAREFUL, labels('eve', 'ham', 40, 0.5)).distrusted).toEqual([]);
});

test.each([
  ['spam', -5],
  ['ham', 5],
])('corrections to %s are trusted, though the others contradict them all', (label, logOdds) => {
  const corrections = labels('eve', label, 40, logOdds).map((row, at) => ({ ...row, isBeyondDoubt: at > 4 }));
  expect(judged(CAREFUL, corrections).distrusted).toEqual([]);
});

test('it takes 20 labels to be judged', () => {
  expect(judged(CAREFUL, labels('eve', 'spam', 19, -5)).distrusted).toEqual([]);
  expect(judged(CAREFUL, labels('eve', 'spam', 20, -5)).distrusted).toHaveLength(20);
});

test('it takes 10 labels of the same class from others to judge', () => {
  const eve = [...labels('eve', 'spam', 40, -5), ...labels('ann', 'ham', 15, -5)];
  expect(judged(eve, labels('ann', 'spam', 9, 5))).toMatchObject({ distrusted: [], calls: [] });
  expect(judged(eve, labels('ann', 'spam', 10, 5)).distrusted).toHaveLength(40);
});

test('the only large source is not judged by a careless user', () => {
  const [postmaster, eve] = [labels('postmaster', 'spam', 200, -5), labels('eve', 'spam', 60, -5)];
  expect(judged(postmaster, eve).distrusted).toEqual(eve);
});

test('ham labels are judged without the spam labels that were distrusted', () => {
  const wrong = labels('eve', 'spam', 30, -5);
  const { calls, rows } = judged(CAREFUL, wrong);
  const ofHam = calls.filter(([held]) => rows[held[0]].label === 'ham');
  expect(ofHam.map(([, without]) => without.map((at) => rows[at]))).toEqual([wrong, wrong]);
});

test('a hundred labellers take six models, and the one at fault is found among them', () => {
  const users = Array.from({ length: 100 }, (_, n) => [
    ...labels(`user ${n}`, 'spam', 20 + (n % 7), n === 37 ? -5 : 5),
    ...labels(`user ${n}`, 'ham', 20, -5),
  ]);
  const { distrusted, calls } = judged(...users);
  expect(calls).toHaveLength(6);
  expect(distrusted).toEqual(users[37].filter(({ label }) => label === 'spam'));
});
