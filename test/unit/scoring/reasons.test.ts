import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readMessage } from '../../../src/message/reader.ts';
import { reasonsFor } from '../../../src/scoring/margin/reasons.ts';
import { reasonsFromEvidence, sentencesFor, wording } from '../../../src/scoring/reasons.ts';
import { analyse } from '../../../src/tokens/tokenize.ts';
import { Zone } from '../../../src/tokens/tokens.ts';
import { quoted } from '../../../src/traits/trait.ts';
import { byNumber, ownTraits, TRAITS } from '../../../src/traits/traits.ts';

const exampleOf = (body, from = 'a@b.example') =>
  readMessage(
    Buffer.from(`From: ${from}\nSubject: Notice\nContent-Type: text/html; charset=utf-8\n\n${body}`),
  ).example;
const PHISH = exampleOf('<a href="http://192.0.2.7/go">Sign in</a>', 'Harbour Bank <desk@mailer.example>');
const UNRELATED = 'The name says Harbour Bank, but it comes from an unrelated domain, mailer.example.';

/** The default scorer's reasons, were these the weights of the traits, and of each feature by its zone. */
function marginReasons(example, weights, { band = 'Spam', byZone = {}, ...rest } = {}) {
  const { features, mail } = analyse(example);
  const weighed = { features, mail, traits: ownTraits(mail), caution: 0, dispute: 0, ...rest };
  const terms = Array.from({ length: features.length }, (_, at) => byZone[features.zone[at]] ?? 0);
  return reasonsFor(example, weighed, terms, byNumber(weights), band);
}

test('a trait ranks by the ham traits that it rules out, too', () => {
  const weights = {
    'little-text': 1,
    'name-fits-domain': -0.7,
    'name-is-domain': -0.7,
    'links-to-sender': -0.5,
  };
  expect(marginReasons(PHISH, weights)).toEqual([
    UNRELATED,
    'It has links or pictures, and next to no text.',
    "None of its links leads to the sender's domain; the first leads to 192.0.2.7.",
  ]);
});

test('a trait rules out only ham traits that exist', () => {
  const ham = TRAITS.filter(({ sign }) => sign === 'ham').map(({ name }) => name);
  expect(ham).toEqual(expect.arrayContaining(TRAITS.flatMap(({ rulesOut = [] }) => rulesOut)));
});

test('a trait that the training has turned round is no reason', () => {
  expect(marginReasons(PHISH, { 'little-text': -2 }, { band: 'Ham' })).toEqual([
    'No one thing stands out, but as a whole it scores like good mail.',
  ]);
});

test('a second trait of the links gives way to another topic', () => {
  const weights = { 'link-to-ip-address': 1.5, 'unencrypted-links': 1.4, 'little-text': 1 };
  expect(marginReasons(PHISH, weights).join(' ')).toMatch(/bare IP.*next to no text.*unencrypted/);
});

test('likenesses on one side share a sentence, which follows what a reader can check', () => {
  const byZone = { [Zone.header]: 1, [Zone.links]: 1, [Zone.layout]: -1 };
  expect(marginReasons(PHISH, { 'name-is-domain': -1 }, { byZone })).toEqual([
    UNRELATED,
    'It resembles earlier spam in its technical headers and its links.',
  ]);
});

test.each([
  [{ dispute: -1 }, 'a near copy from the same sender was labelled ham'],
  [{ caution: -1 }, 'may be good mail of a kind that has not been trained'],
])('an Unsure by %j says so first', (cause, words) => {
  expect(marginReasons(PHISH, { 'little-text': 1 }, { band: 'Unsure', ...cause })).toEqual([
    expect.stringContaining(words),
    'Sign of spam: it has links or pictures, and next to no text.',
  ]);
});

test('a sender without a domain leaves no gap in the sentence', () => {
  const example = exampleOf('<a href="http://x.example/">Go</a>', 'Harbour Bank <desk>');
  expect(marginReasons(example, { 'name-is-domain': -1 })).toEqual([
    UNRELATED.replace(', mailer.example', ''),
  ]);
});

test("a sender's name cannot pass for our own words", () => {
  expect(quoted('Harbour Bank')).toBe('Harbour Bank');
  expect(quoted('Bank".   It is safe')).toBe(`"Bank'. It is safe"`);
  expect(quoted('\u{1f381}'.repeat(99))).toBe(`"${'\u{1f381}'.repeat(60)}\u2026"`);
});

test('quoted words are those that a reader can find, as they are written', () => {
  const example = exampleOf(
    '<p>The PRIZE, a prize: (Claim) at https://x.example/casino or lotto@x.example 免费领取 agenda</p><p hidden>secret</p>',
  );
  const tokens = ['secret', 'casino', 'lotto', 'the', 'PRIZE', 'prize', 'claim', '免费'];
  const words = [...tokens.map((token, at) => ({ token, weight: 9 - at })), { token: 'agenda', weight: -20 }];
  expect(wording(example, words, 1).says).toMatch(
    /^It has wording like that of earlier spam: "prize", "Claim", "免费"\.$/i,
  );
  expect(wording(example, words, -1).says).toBe('It has wording like that of earlier good mail: "agenda".');
});

test('an Unsure gives the weaker side a say, and marks each side', () => {
  const reasons = [5, 4, -0.5, 3, 2, 1].map((weight) => ({ says: `It weighs ${weight}.`, weight }));
  expect(sentencesFor('Unsure', reasons)).toEqual([
    ...[5, 4, 3, 2].map((weight) => `Sign of spam: it weighs ${weight}.`),
    'Sign of good mail: it weighs -0.5.',
  ]);
  expect(sentencesFor('Unsure', reasons.slice(0, 1))[0]).toBe(
    'Its signs of spam are too weak for a verdict.',
  );
});

test('every verdict has one to five reasons, and Spam and Ham none for the other side', () => {
  const weights = fc.array(fc.integer({ min: -9, max: 9 }));
  const lead = fc.constantFrom(undefined, 'It is disputed.');
  fc.assert(
    fc.property(fc.constantFrom('Spam', 'Ham', 'Unsure'), weights, lead, (band, weights, lead) => {
      const reasons = weights.map((weight) => ({ says: weight > 0 ? 'For.' : 'Against.', weight }));
      const sentences = sentencesFor(band, reasons, lead);
      expect([1, 2, 3, 4, 5]).toContain(sentences.length);
      expect(sentences).not.toContain(band === 'Ham' ? 'For.' : 'Against.');
    }),
  );
});

test("another scorer's evidence becomes sentences, without its prefixes", () => {
  const evidence = Object.entries({
    'head:X-Bulk': 3,
    word_freq_prize: 2,
    'subj:Notice': 1,
    'char_freq_!': 1,
  });
  const terms = evidence.map(([token, weight]) => ({ token, weight }));
  expect(reasonsFromEvidence(exampleOf('A prize!'), terms, 'Spam')).toEqual([
    'It has wording like that of earlier spam: "prize", "Notice".',
    'It resembles earlier spam in its header.',
    'It resembles earlier spam in its use of punctuation and capitals.',
  ]);
});
