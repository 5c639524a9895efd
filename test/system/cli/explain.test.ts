import { beforeAll, expect, test } from 'vitest';
import { SCORERS } from '../../../src/config/sections/scoring.ts';
import { clear, clearFolder, fileOf, mail, run, trainedData } from '../../support/mail.ts';
import { phish } from '../../support/review-site.ts';
import { scratch } from '../../support/scratch.ts';

let data: string;
beforeAll(async () => {
  data = await trainedData();
});

const explained = async (store, message, ...flags) =>
  (await run(store, 'explain', '--json', ...flags, fileOf(message))).json()[0];

test('it gives the reasons alone, and the terms only when asked', async () => {
  const message = phish('Harbour Bank');
  const { reasons, evidence } = await explained(data, message);
  expect(reasons.join(' ')).toContain('name says Harbour Bank, but it comes from an unrelated domain');
  expect(evidence.length).toBeGreaterThan(20);
  const linesWith = async (...flags) =>
    (await run(data, 'explain', ...flags, fileOf(message))).stdout.trimEnd().split('\n').slice(1);
  expect(await linesWith()).toEqual(reasons.map((sentence) => `  * ${sentence}`));
  const termsWith = async (...flags) => (await linesWith(...flags)).filter((line) => / #+ /.test(line));
  expect(await termsWith('--terms')).toHaveLength(20);
  expect(await termsWith('--top', '3')).toHaveLength(3);
});

test.each(SCORERS)('%s gives reasons, and quotes only words of the message', async (scorer) => {
  const message = clear('spam', 900);
  const { reasons } = await explained(data, message, '--scorer', scorer);
  expect([1, 2, 3, 4, 5]).toContain(reasons.length);
  const words = [...reasons.join(' ').matchAll(/"(.*?)"/g)].map(([, word]) => word);
  expect(message.split(/\s+/)).toEqual(expect.arrayContaining(words));
  if (scorer === 'fisher') expect(words).toHaveLength(4);
});

test('thin training is the one reason', async () => {
  const thin = scratch();
  await run(thin, 'train', '--spam', clearFolder('spam', 2));
  expect((await explained(thin, mail())).reasons).toEqual([
    expect.stringMatching(/^It is Unsure because training needs 8 more spam and 10 more ham/),
  ]);
});

test('a label that decides comes first, with the band of the score where that differs', async () => {
  expect((await explained(data, clear('spam', 1))).reasons[0]).toBe(
    'It is Spam because it was labelled spam.',
  );
  const [own, message] = [await trainedData(), clear('spam', 901)];
  await run(own, 'train', '--ham', fileOf(message));
  const { reasons } = await explained(own, message, '--scorer', 'fisher');
  expect(reasons[0]).toBe('It is Ham because it was labelled ham; by its score alone it would be Spam.');
  expect(reasons[1]).toContain('earlier spam');
});

test('no control or direction character from the mail gets into a reason', async () => {
  const { reasons } = await explained(data, phish('Har\u202ebour\u200f\u061c\u2067 \x1b[2J\u009bBank'));
  expect(reasons.join(' ')).toContain('Harbour \ufffd[2J\ufffdBank');
  expect(reasons.join(' ')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
});
