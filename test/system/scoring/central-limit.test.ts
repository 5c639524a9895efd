import { describe, expect, test } from 'vitest';
import { trainedScorer, trainingOf } from '../../../src/lab/memory.ts';
import { centralLimit2, centralLimit3 } from '../../../src/scoring/central-limit.ts';
import { seeded } from '../../../src/scoring/random.ts';
import { bandOf } from '../../../src/scoring/scorer.ts';
import { tokenize } from '../../../src/tokens/tokenize.ts';
import { clear, clearFolder, fileOf, run, trainedData } from '../../support/mail.ts';
import { proxied } from '../../support/proxied.ts';
import { scratch } from '../../support/scratch.ts';
import { blurredSamples, sampleOf } from '../lab/blurred-mail.ts';

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;

function wordsOf({ example }) {
  const tokens = tokenize(example);
  return Array.from({ length: tokens.length }, (_, at) => tokens.text(at));
}

/** The write-up's loops, over plain sets of words, sharing nothing with the scorer but the tokens. */
function reference(variant, training) {
  const of = (label) => training.filter((one) => one.label === label).map((one) => new Set(wordsOf(one)));
  const mail = { spam: of('spam'), ham: of('ham') };
  function prob(word) {
    const [b, g] = [mail.spam, mail.ham].map(
      (messages) => messages.filter((words) => words.has(word)).length,
    );
    const p = b + g === 0 ? 0 : b / mail.spam.length / (b / mail.spam.length + g / mail.ham.length);
    return (0.45 * 0.5 + (b + g) * p) / (0.45 + b + g);
  }
  const extreme = (words) =>
    [...words]
      .map((word) => [word, Math.abs(prob(word) - 0.5)])
      .filter(([, distance]) => distance >= 0.1)
      .sort((one, other) => other[1] - one[1])
      .slice(0, 150)
      .map(([word]) => word);
  const ln = { spam: (word) => Math.log(prob(word)), ham: (word) => Math.log(1 - prob(word)) };
  const [spam, ham] = ['spam', 'ham'].map((label) => {
    const messages = mail[label].map(extreme);
    const population =
      variant === 2
        ? [...new Set(messages.flat())].map(ln[label])
        : messages.map((words) => mean(words.map(ln[label])));
    const variance = mean(population.map((value) => value ** 2)) - mean(population) ** 2;
    return (words) =>
      Math.abs(mean(words.map(ln[label])) - mean(population)) / Math.sqrt(variance / words.length);
  });
  return (message) => {
    const words = extreme(wordsOf(message));
    return { spam: spam(words), ham: ham(words) };
  };
}

describe.each([
  [2, centralLimit2],
  [3, centralLimit3],
])('central-limit-%i', (variant, method) => {
  const name = `central-limit-${variant}`;

  test('matches the write-up, worked out apart, also past 150 extreme words', () => {
    const training = blurredSamples(60).slice(15);
    const scorer = trainedScorer(method, trainingOf(training), {});
    const random = seeded(3);
    const everyWord = Array.from({ length: 300 }, (_, n) => `word${n}x`).filter(() => random() < 0.95);
    const long = sampleOf(`Subject: Hello\n\n${everyWord.join(' ')}\n`, 'ham');
    expect(scorer.explain(long.example)).toHaveLength(150);

    const zOf = reference(variant, training);
    for (const message of [...blurredSamples(15, { seed: 2 }), long]) {
      const z = zOf(message);
      const spamicity = scorer.score(message.example);
      expect(spamicity).toBeCloseTo(z.ham / (z.ham + z.spam), 9);
      const winner = z.spam < z.ham ? 'Spam' : 'Ham';
      const isSure = Math.max(z.ham, z.spam) > 1.9 * Math.min(z.ham, z.spam);
      expect(bandOf(spamicity, scorer)).toBe(isSure ? winner : 'Unsure');
    }
  });

  test('a message with no known word scores 0.5', () => {
    const scorer = trainedScorer(method, trainingOf(blurredSamples(20)), {});
    expect(scorer.score(sampleOf('\nunheard\n', 'ham').example)).toBe(0.5);
  });

  test('works after a plain train, on the command line and in the daemon', async () => {
    const data = await trainedData();
    const messages = [clear('spam', 900), clear('ham', 900)];
    const result = await run(data, 'classify', '--json', '--scorer', name, ...messages.map(fileOf));
    expect(result.json().map(({ verdict }) => verdict)).toEqual(['Spam', 'Ham']);

    const { send } = await proxied({ data, config: { scoring: { scorer: name } } });
    await expect.poll(async () => (await send(messages[0])).band, { timeout: 60_000 }).toBe('Spam');
    expect((await send(messages[1])).band).toBe('Ham');
  });

  test('says what training is missing while it knows one class', async () => {
    const data = scratch();
    await run(data, 'train', '--spam', clearFolder('spam', 12));
    const result = await run(data, 'classify', '--json', '--scorer', name, fileOf(clear('spam', 900)));
    expect(result.json()[0].verdict).toBe('Unsure');
    expect(result.stderr).toContain('10 more ham');
  });
});
