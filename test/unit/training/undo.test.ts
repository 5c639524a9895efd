// What a running classifier says between an undo and the next fit.

import { expect, test } from 'vitest';
import { checkSettings } from '../../../src/config/parse.ts';
import { Classifier } from '../../../src/filter/classifier.ts';
import { storedTask } from '../../../src/filter/scan.ts';
import { readMessage } from '../../../src/message/reader.ts';
import { openStore } from '../../../src/store/store.ts';
import { DAY } from '../../../src/time.ts';
import { expire } from '../../../src/training/expiry.ts';
import { forget } from '../../../src/training/forget.ts';
import { labelMessages } from '../../../src/training/label.ts';
import { fitModel } from '../../../src/training/model.ts';
import { clear, mail } from '../../support/mail.ts';
import { scratch } from '../../support/scratch.ts';

const { scoring } = checkSettings({}, 'the defaults');
const read = (message) => readMessage(Buffer.from(message));
const REVIEW = { source: 'review', user: 'web' };
const letter = (n) =>
  read(
    mail({
      from: 'Marta <marta@studio.example>',
      subject: 'Sketches for the garden',
      body: `Here are three ideas about where those apple trees could stand, in draft ${n}.`,
    }),
  );

async function site() {
  const store = openStore(scratch());
  for (const label of ['spam', 'ham']) {
    const readings = Array.from({ length: 60 }, (_, n) => read(clear(label, n)));
    labelMessages(store, readings, label, { source: 'train', user: '' });
  }
  await fitModel(store, scoring);
  const classifier = new Classifier(store);
  const verdict = async (reading = letter(2)) =>
    (await classifier.update(scoring)).classify(storedTask(store, reading, 'nobody'));
  return { store, verdict };
}

test("the sender's next mail scores as before, where the label came after the last fit", async () => {
  const { store, verdict } = await site();
  const before = await verdict();
  labelMessages(store, [letter(1)], 'spam', REVIEW);
  expect((await verdict()).band).toBe('Spam');
  forget(store, REVIEW);
  expect(await verdict()).toEqual(before);
});

test('it has its old band where the model holds the label, and other spam still is', async () => {
  const { store, verdict } = await site();
  const before = await verdict();
  const keys = [...store.tables.meta.getKeys()];
  labelMessages(store, [letter(1)], 'spam', REVIEW);
  await fitModel(store, scoring);
  expect((await verdict()).band).toBe('Spam');

  forget(store, REVIEW);
  expect(before.band).not.toBe('Spam');
  expect((await verdict()).band).toBe(before.band);
  expect((await verdict(read(clear('spam', 900)))).band).toBe('Spam');
  expect((await verdict(read(clear('ham', 900)))).band).toBe('Ham');

  await fitModel(store, scoring);
  expect(await verdict()).toEqual(before);
  expect([...store.tables.meta.getKeys()]).toEqual(keys);
});

test('it is Ham again where the label had overruled one of ham', async () => {
  const { store, verdict } = await site();
  labelMessages(store, [letter(1)], 'ham', { source: 'train', user: '' });
  labelMessages(store, [letter(1)], 'spam', REVIEW);
  await fitModel(store, scoring);
  expect((await verdict()).band).toBe('Spam');
  forget(store, REVIEW);
  expect((await verdict()).band).toBe('Ham');
});

test('spam that only expires still counts until the next fit', async () => {
  const { store, verdict } = await site();
  const spam = read(clear('spam', 900));
  const before = await verdict(spam);
  const bounds = { max_age_days: 1, min_per_class: 30, max_per_class: 100 };
  expect(expire(store, bounds, Date.now() + 2 * DAY)).toBe(60);
  expect(await verdict(spam)).toEqual(before);
});
