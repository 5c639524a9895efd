import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Backlog } from '../../../src/review/groups.ts';
import { matching } from '../../../src/review/search.ts';
import { DAY } from '../../../src/time.ts';
import { sketchOf } from '../../../src/tokens/near-copies.ts';
import { mail } from '../../support/mail.ts';
import { LETTER, PARCEL_TEXT, parcel, readingOf } from '../../support/review-site.ts';

function backlogOf(messages, scores = [], apart = 1) {
  const backlog = new Backlog();
  for (const [at, message] of messages.entries()) {
    const item = { fingerprint: `${at}`, time: at * apart, spamicity: scores[at] ?? 0.5, band: 'Unsure' };
    backlog.add(item, readingOf(message).example);
  }
  return backlog;
}

const groupsIn = (backlog) =>
  backlog
    .groups(() => true)
    .map((group) => group.map(({ fingerprint }) => Number(fingerprint)).sort((a, b) => a - b));

const words = (from, to) => Array.from({ length: to - from }, (_, n) => `word${from + n}x`).join(' ');

describe('grouping', () => {
  test("a sketch has none of the message's text, which would keep the rest of it in memory", () => {
    expect(JSON.stringify(sketchOf(readingOf(parcel(0)).example))).not.toMatch(/parcel/i);
  });

  test('joins the copies of a campaign, also from other senders', () => {
    const copies = [parcel(0), parcel(1), LETTER, parcel(2, { from: 'help@parcel-desk.example' })];
    expect(groupsIn(backlogOf(copies))).toEqual([[0, 1, 3], [2]]);
  });

  test('joins copies whose links differ only in the subdomain', () => {
    const copies = [0, 1].map((n) => parcel(n, { link: `https://t${n}.parcel-desk.example/go` }));
    expect(groupsIn(backlogOf(copies))).toHaveLength(1);
  });

  test.each([
    ['links to another site', parcel(0, { link: 'https://parcel-desk.example.thief.example/go' })],
    [
      'hides one more link in character references',
      parcel(0, {
        headers: 'Content-Type: text/html\r\n',
        link: 'https://parcel-desk.example/go <a href="h&#116;tps://thief.example/">go</a>',
      }),
    ],
    ['is an attachment', parcel(0, { headers: 'Content-Type: text/plain; name="note.js"\r\n' })],
  ])('keeps apart a forgery with the same words that %s', (_, forgery) => {
    expect(groupsIn(backlogOf([parcel(0), forgery]))).toHaveLength(2);
  });

  test('keeps apart short letters that share a long footer', () => {
    const letters = [
      mail({
        from: 'ann@one.example',
        subject: 'Lunch tomorrow',
        body: `Shall the two meet around noon?\n${PARCEL_TEXT}`,
      }),
      mail({
        from: 'win@two.example',
        subject: 'Cheap watches',
        body: `Finest replicas, ninety percent off!\n${PARCEL_TEXT}`,
      }),
    ];
    expect(groupsIn(backlogOf(letters))).toHaveLength(2);
  });

  test('never joins different mail through a chain of small changes', () => {
    const chain = Array.from({ length: 51 }, (_, step) => mail({ body: words(2 * step, 2 * step + 100) }));
    for (const group of groupsIn(backlogOf(chain))) expect(group.at(-1) - group[0]).toBeLessThan(25);
  });

  test('has each message in exactly one group, whatever comes and goes', () => {
    const kinds = [parcel(0), parcel(1), LETTER, mail({ body: '' }), mail({ body: words(0, 30) })];
    const choices = fc.array(fc.tuple(fc.constantFrom(...kinds), fc.boolean()), { maxLength: 12 });
    fc.assert(
      fc.property(choices, (chosen) => {
        const backlog = backlogOf(chosen.map(([message]) => message));
        for (const [at, [, goes]] of chosen.entries()) if (goes) backlog.remove(`${at}`);
        const left = [...chosen.keys()].filter((at) => !chosen[at][1]);
        expect(
          groupsIn(backlog)
            .flat()
            .sort((a, b) => a - b),
        ).toEqual(left);
      }),
    );
  });
});

describe('the order', () => {
  const [first, second] = [mail({ body: words(0, 30) }), mail({ body: words(30, 60) })];

  test('has the most doubtful first', () => {
    expect(groupsIn(backlogOf([first, second, LETTER], [0.9, 0.55, 0.2]))).toEqual([[1], [2], [0]]);
  });

  test('has new mail before old mail that is a little more doubtful', () => {
    expect(groupsIn(backlogOf([first, second], [0.5, 0.6], 7 * DAY))).toEqual([[1], [0]]);
  });

  test('has a campaign before one message of equal doubt', () => {
    expect(groupsIn(backlogOf([parcel(0), parcel(1), first]))).toEqual([[0, 1], [2]]);
  });
});

test.each([
  ['', true],
  ['GARDEN marta', true],
  ['bounce-7', true],
  ['to:bob subject:"the garden"', true],
  ['from: marta', true],
  ['from:bob', false],
  ['garden shed', false],
  ['.*', false],
])('the search %j finds the letter: %s', (search, isFound) => {
  const envelope = { from: 'bounce-7@studio.example', to: ['bob@example.test'] };
  const letter = { from: 'Marta <m@studio.example>', subject: 'For the garden', envelope };
  expect(matching(search)(letter)).toBe(isFound);
});
