import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ruleText } from '../../../src/lab/evolve/rule-text.ts';
import { Breeder } from '../../../src/scoring/evolved/breeder.ts';
import { casesOf, ratesOf } from '../../../src/scoring/evolved/cases.ts';
import { evolve } from '../../../src/scoring/evolved/evolution.ts';
import { evolved } from '../../../src/scoring/evolved/evolved.ts';
import { chosenWords, featureNames, featuresOf } from '../../../src/scoring/evolved/features.ts';
import { interpreterFor } from '../../../src/scoring/evolved/interpreter.ts';
import { isWellTyped, MOST_NODES } from '../../../src/scoring/evolved/program.ts';
import { isRule } from '../../../src/scoring/evolved/rule.ts';
import { ratesOn, simplified } from '../../../src/scoring/evolved/search.ts';
import { seeded } from '../../../src/scoring/random.ts';

const [a, b, c] = [0, 1, 2].map((feature) => ({ feature }));
const NAMES = ['a', 'b', 'c'];

const SIGNATURES = {
  and: [['boolean', 'boolean'], (x, y) => x && y],
  or: [['boolean', 'boolean'], (x, y) => x || y],
  not: [['boolean'], (x) => !x],
  '<': [['number', 'number'], (x, y) => x < y],
  '==': [['number', 'number'], (x, y) => x === y],
  '+': [['number', 'number'], (x, y) => x + y],
  '-': [['number', 'number'], (x, y) => x - y],
  '*': [['number', 'number'], (x, y) => x * y],
  '/': [['number', 'number'], (x, y) => (y === 0 ? 1 : x / y)],
  if: [['boolean', 'number', 'number'], (x, y, z) => (x ? y : z)],
};

/** A second interpreter, a row at a time, which checks the type of every operand as it runs. */
function checkedValue(program, features) {
  const rest = [...program];
  function next() {
    const node = rest.shift();
    if (typeof node === 'object') return features[node.feature];
    if (typeof node !== 'string') return node;
    const [types, operation] = SIGNATURES[node];
    const operands = types.map(next);
    if (operands.some((operand, at) => typeof operand !== types[at]))
      throw new Error(`bad operand of ${node}`);
    return operation(...operands);
  }
  const value = next();
  expect([typeof value, rest]).toEqual(['boolean', []]);
  return value;
}

function descendants(seed, count) {
  const random = seeded(seed);
  const breeder = new Breeder(3, random);
  const family = [1, 2, 3, 4].map((depth) => breeder.grown('boolean', depth));
  const recent = () => family.at(-1 - Math.floor(random() * 4));
  while (family.length < count)
    family.push(random() < 0.5 ? breeder.crossed(recent(), recent()) : breeder.mutated(recent()));
  return family;
}

function rows(count, isSpam) {
  const random = seeded(5);
  return Array.from({ length: count }, () => {
    const features = NAMES.map(() => Math.floor(random() * 5));
    return { features, label: isSpam(...features, random) ? 'spam' : 'ham' };
  });
}

test('crossover and mutation keep programs well typed, and within the size limit', () => {
  fc.assert(
    fc.property(fc.integer(), (seed) => {
      for (const program of descendants(seed, 200)) {
        checkedValue(program, [1, 0, 2.5]);
        expect(isWellTyped(program) && program.length <= MOST_NODES).toBe(true);
      }
    }),
    { numRuns: 40 },
  );
});

test('a column at a time gives what a row at a time gives', () => {
  const table = rows(12, () => true);
  const { columns } = casesOf(table);
  const interpreter = interpreterFor(10);
  fc.assert(
    fc.property(fc.integer(), (seed) => {
      for (const program of descendants(seed, 120).slice(-10)) {
        const expected = table.slice(2).map(({ features }) => Number(checkedValue(program, features)));
        expect([...interpreter(program, columns, 2)]).toEqual(expected);
      }
    }),
    { numRuns: 40 },
  );
});

test('simplifying at no cost in accuracy keeps the type, and never loses a case', () => {
  const cases = casesOf(rows(60, (x, y) => x < y));
  fc.assert(
    fc.property(fc.integer(), (seed) => {
      const program = descendants(seed, 150).at(-1);
      const simple = simplified(program, cases, 1e-9);
      checkedValue(simple, [1, 2, 3]);
      expect(ratesOn(cases, simple).all).toBeGreaterThanOrEqual(ratesOn(cases, program).all);
    }),
    { numRuns: 30 },
  );
});

test('simplifying removes dead branches, double negation and constant arithmetic', () => {
  const cases = casesOf(rows(60, (x) => x < 2.5));
  const program = ['and', true, 'not', 'not', '<', 'if', '==', b, b, a, c, '+', 1, 1.5];
  expect(ruleText(simplified(program, cases, 1e-9), NAMES)).toMatch(/^a < 2\.5$/);
});

test.each([
  [['<', '-', a, '-', b, c, '*', '+', a, b, 2], 'a - (b - c) < (a + b) * 2'],
  [['<', '/', '/', a, b, c, '/', a, '*', b, c], 'a / b / c < a / (b * c)'],
  [['and', 'or', '<', a, b, false, 'not', '==', a, c], '(a < b or false) and not (a == c)'],
  [['<', 'if', '<', a, b, 1, c, b], '(if a < b then 1 else c) < b'],
])('a rule is printed with the brackets that it needs: %j', (program, text) => {
  expect(ruleText(program, NAMES)).toBe(text);
});

test('the three rates are of ham, of spam and of all', () => {
  const rates = ratesOf(Float64Array.of(1, 0, 0, 0, 1, 0), Float64Array.of(1, 1, 0, 0, 0, 0));
  expect(rates).toEqual({ ham: 3 / 4, spam: 1 / 2, all: 4 / 6 });
});

test('evolution stops at 400 hits, and otherwise at the last generation', () => {
  const size = { population: 200, generations: 25 };
  const easy = evolve(casesOf(rows(900, (x, y) => x < y)), size, seeded(1));
  expect(easy.history.findIndex(({ best }) => best.all === 1)).toBe(easy.history.length - 1);
  const noise = evolve(casesOf(rows(900, (_a, _b, _c, random) => random() < 0.5)), size, seeded(1));
  expect(noise.history).toHaveLength(25);
});

test("features follow Spambase's definitions", () => {
  const words = ['free', 'größe'];
  const features = featuresOf('FREE free-Größe! ($5) OK', words);
  expect(Object.fromEntries(featureNames(words).map((name, at) => [name, features[at]]))).toEqual({
    word_freq_free: 40,
    word_freq_größe: 20,
    'char_freq_;': 0,
    'char_freq_(': 100 / 24,
    'char_freq_[': 0,
    'char_freq_!': 100 / 24,
    char_freq_$: 100 / 24,
    'char_freq_#': 0,
    capital_run_length_average: 7 / 3,
    capital_run_length_longest: 4,
    capital_run_length_total: 7,
  });
  expect(featuresOf('', words)).toEqual([0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1]);
});

test('words are chosen for what they tell, and never from one message alone', () => {
  const texts = [0, 1, 2, 3].flatMap((n) => [
    { text: `the pills secret${n}`, label: 'spam' },
    { text: 'the agenda', label: 'ham' },
  ]);
  const words = chosenWords(texts);
  expect([words.slice(0, 2).sort(), words.slice(2)]).toEqual([['agenda', 'pills'], ['the']]);
});

test('saved data that is not a well-typed rule is refused', () => {
  const rule = (program) => ({ words: [], programs: [program], heldOut: { spam: [0, 1], ham: [1, 0] } });
  expect(isRule(rule(['<', a, 1]))).toBe(true);
  for (const program of [
    ['<', a],
    ['and', a, true],
    [true, true],
    ['constructor'],
    ['<', { feature: 9 }, 1],
    [],
  ])
    expect(isRule(rule(program))).toBe(false);
});

test('a unanimous vote is Spam, unless more held-out ham got one than is allowed', () => {
  const cutoffs = (unanimous) => {
    const heldOut = { spam: [0, 10, 90], ham: [900, 100 - unanimous, unanimous] };
    const rule = { words: [], programs: [[true], [true]], heldOut };
    return evolved.load(undefined, undefined, { rule, ham_as_spam: 0.001 }).cutoffs;
  };
  expect(cutoffs(1).spam).toBeLessThanOrEqual(1);
  expect(cutoffs(2).spam).toBeGreaterThan(1);
});
