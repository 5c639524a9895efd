import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readMessage } from '../../../src/message/reader.ts';
import { enqueue, pruneQueue, queuedMessage, queueItems } from '../../../src/store/queue.ts';
import { openStore } from '../../../src/store/store.ts';
import { DAY } from '../../../src/time.ts';
import { forget } from '../../../src/training/forget.ts';
import { labelMessages } from '../../../src/training/label.ts';
import { mail } from '../../support/mail.ts';
import { scratch } from '../../support/scratch.ts';

const BOUNDS = { max_count: 3, max_mb: 100, max_age_days: 10, exclude_recipients: [] };

function arrival(day) {
  const waiting = {
    time: day * DAY,
    from: '',
    subject: `day ${day}`,
    spamicity: 0.5,
    envelope: { from: '', to: [] },
  };
  return { ...readMessage(Buffer.from(mail({ body: `day ${day}` }))), waiting };
}

function queueOf(...days) {
  const store = openStore(scratch());
  enqueue(store, days.map(arrival), BOUNDS, 0);
  return store;
}

const subjects = (store) => [...queueItems(store)].map((item) => item.subject);

test('past its count, the oldest go, with their text', () => {
  const store = queueOf(5, 1, 4, 2, 3);
  expect(subjects(store)).toEqual(['day 3', 'day 4', 'day 5']);
  expect(store.size('queueExamples')).toBe(3);
});

test('past their age, messages go', () => {
  const store = queueOf(1, 2, 8);
  expect(pruneQueue(store, BOUNDS, 15 * DAY)).toBe(2);
  expect(subjects(store)).toEqual(['day 8']);
});

test('a message waits once, and not at all once it has a label', () => {
  const store = queueOf(1, 1, 2);
  expect(subjects(store)).toEqual(['day 1', 'day 2']);
  labelMessages(store, [arrival(1)], 'ham', { source: 'review', user: 'ann' });
  enqueue(store, [arrival(1)], BOUNDS, 0);
  expect(subjects(store)).toEqual(['day 2']);
});

test('forgetting a message erases its waiting copy', () => {
  const store = queueOf(1);
  forget(store, { fingerprints: [arrival(1).fingerprint] });
  expect(store.size('queueExamples')).toBe(0);
});

test.each(['', 'zzzz', 'f'.repeat(3000), '\u001b[2J'])(
  'an id that fits nothing is named as such (%#)',
  (id) => {
    expect(() => queuedMessage(queueOf(1), id)).toThrow(/no message .* is waiting/);
  },
);

test('long messages fill it by their bytes, and the oldest go', () => {
  const store = openStore(scratch());
  const bounds = { ...BOUNDS, max_count: 1000, max_mb: 1 };
  for (let day = 1; day <= 100; day++) {
    const long = readMessage(Buffer.from(mail({ body: randomBytes(40_000).toString('base64') })));
    enqueue(store, [{ ...arrival(day), ...long }], bounds, 0);
  }
  expect(subjects(store).at(-1)).toBe('day 100');
  expect(subjects(store).length).toBeGreaterThan(10);
  expect(statSync(store.file).size).toBeLessThan(2 * 2 ** 20);
});
