import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkSettings } from '../../../src/config/parse.ts';
import { Classifier } from '../../../src/filter/classifier.ts';
import { storedTask } from '../../../src/filter/scan.ts';
import { readMessage } from '../../../src/message/reader.ts';
import { amend, rebuildWordlist } from '../../../src/store/amend.ts';
import { labelOf, withEvent, withLabel, withRepeats } from '../../../src/store/entry.ts';
import { replaceImport } from '../../../src/store/imports.ts';
import { openStore } from '../../../src/store/store.ts';
import { wordlistRows } from '../../../src/store/wordlist.ts';
import { DAY } from '../../../src/time.ts';
import { tokenize } from '../../../src/tokens/tokenize.ts';
import { expire } from '../../../src/training/expiry.ts';
import { forget } from '../../../src/training/forget.ts';
import { labelMessages } from '../../../src/training/label.ts';
import { fitModel } from '../../../src/training/model.ts';
import { clear, mail } from '../../support/mail.ts';
import { scratch } from '../../support/scratch.ts';

const read = (message) => readMessage(Buffer.from(message));
const ANN = { source: 'review', user: 'ann' };
const BEN = { source: 'folder:/home/ben/.Junk', user: 'ben' };
const { scoring } = checkSettings({}, 'the defaults');

const countsOf = (store) => ({
  rows: Object.fromEntries([...wordlistRows(store)].map(([token, ...counts]) => [token, counts])),
  totals: store.state.totals,
});
const labelIn = (store, { fingerprint }) => labelOf(store.tables.ledger.get(fingerprint));

function storeWith(...labelled) {
  const store = openStore(scratch());
  for (const [reading, label, maker = ANN] of labelled) labelMessages(store, [reading], label, maker);
  return store;
}

test('any history leaves the counts of training the final labels once', async () => {
  const messages = [0, 1, 2].flatMap((n) => [read(clear('spam', n)), read(clear('ham', n))]);
  const message = fc.nat(messages.length - 1);
  const user = fc.constantFrom('ann', 'ben', 'cy');
  const step = fc.oneof(
    { weight: 6, arbitrary: fc.tuple(fc.constant('label'), message, user, fc.constantFrom('spam', 'ham')) },
    fc.tuple(fc.constant('forget'), message),
    fc.tuple(fc.constant('forgetUser'), user),
    fc.tuple(fc.constant('repeat'), message, fc.integer({ min: 1, max: 4 })),
    fc.tuple(fc.constant('import'), fc.nat(3)),
    fc.tuple(fc.constant('expire'), fc.integer({ min: 1, max: 3 })),
    fc.tuple(fc.constant('rebuild')),
  );

  const property = fc.asyncProperty(fc.array(step, { maxLength: 25, size: 'max' }), async (steps) => {
    const store = openStore(scratch());
    // The model: for each message, who said what, oldest first.
    const said = messages.map(() => []);
    const repeats = messages.map(() => 1);
    const labels = () => said.map((decisions) => decisions.at(-1)?.label);
    let imported = 0;
    let time = Date.now() + DAY;

    const obey = {
      label(at, user, label) {
        const decision = { source: 'review', user, label, time };
        amend(store, [{ ...messages[at], change: (entry) => withLabel(entry, decision) }], time);
        if (labels()[at] === label && said[at].some((one) => one.user === user && one.label === label))
          return;
        said[at] = [...said[at].filter((one) => one.user !== user), decision];
      },
      forget(at) {
        forget(store, { fingerprints: [messages[at].fingerprint] });
        said[at] = [];
      },
      forgetUser(user) {
        forget(store, { user });
        for (const at of said.keys()) said[at] = said[at].filter((one) => one.user !== user);
      },
      repeat(at, count) {
        amend(store, [
          { fingerprint: messages[at].fingerprint, change: (entry) => withRepeats(entry, count, time) },
        ]);
        if (labels()[at]) repeats[at] = count;
      },
      import(count) {
        replaceImport(store, 'old', count ? [['winner', count, 0]] : [], { spam: count, ham: 0 }, time);
        imported = count;
      },
      expire(most) {
        expire(store, { max_age_days: 1000, max_per_class: most, min_per_class: 0 }, time);
        for (const label of ['spam', 'ham']) {
          const members = [...said.keys()].filter((at) => labels()[at] === label);
          members.sort((a, b) => said[b].at(-1).time - said[a].at(-1).time);
          for (const at of members.slice(most)) said[at] = [];
        }
      },
      rebuild: () => rebuildWordlist(store),
    };
    for (const [name, ...args] of steps) {
      const before = labels();
      time += 1000;
      obey[name](...args);
      for (const [at, label] of labels().entries()) if (label !== before[at]) repeats[at] = 1;
    }

    const expected = { rows: imported ? { winner: [imported, 0] } : {}, totals: { spam: imported, ham: 0 } };
    for (const [at, label] of labels().entries()) {
      if (!label) continue;
      expected.totals[label] += repeats[at];
      const tokens = tokenize(messages[at].example);
      for (let index = 0; index < tokens.length; index++) {
        expected.rows[tokens.text(index)] ??= [0, 0];
        expected.rows[tokens.text(index)][label === 'spam' ? 0 : 1] += repeats[at];
      }
    }
    expect(countsOf(store)).toEqual(expected);
    expect(store.size('examples')).toBe(labels().filter(Boolean).length);
    expect(store.size('changes')).toBe(store.size('ledger'));
    await store.close();
  });
  await fc.assert(property, { numRuns: 40 });
});

describe('a label', () => {
  const message = read(clear('spam', 1));

  test('given again changes nothing at all', () => {
    const store = storeWith([message, 'spam']);
    const before = readFileSync(store.file);
    labelMessages(store, [message], 'spam', ANN);
    expect(readFileSync(store.file).equals(before)).toBe(true);
  });

  test('of spam, then of ham, equals ham alone', () => {
    const relabelled = storeWith([message, 'spam'], [message, 'ham']);
    expect(countsOf(relabelled)).toEqual(countsOf(storeWith([message, 'ham'])));
    expect(relabelled.state.totals).toEqual({ spam: 0, ham: 1 });
  });

  test('trains a new body under a Message-ID that is known', () => {
    const [first, second] = ['first', 'second'].map((body) =>
      read(mail({ headers: 'Message-ID: <1@a>\r\n', body })),
    );
    expect(storeWith([first, 'ham'], [second, 'ham']).state.examples.ham).toBe(2);
  });

  test('keeps the first example of a message, whatever headers a later copy has', () => {
    const copy = read(`X-Mailer: another\r\n${clear('spam', 1)}`);
    expect(countsOf(storeWith([message, 'ham'], [copy, 'spam']))).toEqual(
      countsOf(storeWith([message, 'spam'])),
    );
  });

  test('can be taken back where the text ends in half a character', () => {
    const text = `${'long enough '.repeat(20)}word\ud83d`;
    const example = {
      fields: [],
      parts: [{ type: 'text/plain', name: text, charset: '', encoding: '', text }],
    };
    const store = storeWith([{ fingerprint: 'ab'.repeat(16), example }, 'spam']);
    forget(store, { user: 'ann' });
    expect(countsOf(store).rows).toEqual({});
  });

  test("gives its message that label's band, even with no other training", async () => {
    const classifier = await new Classifier(storeWith([message, 'ham'])).update(scoring);
    expect(classifier.classify(storedTask(classifier.store, message, 'nobody')).band).toBe('Ham');
    expect(classifier.classify(storedTask(classifier.store, read(clear('spam', 2)), 'nobody'))).toMatchObject(
      {
        band: 'Unsure',
        reason: expect.stringMatching(/train/),
      },
    );
  });
});

describe('forgetting', () => {
  const message = read(clear('spam', 1));

  test("one user's label brings back the other's", () => {
    const store = storeWith([message, 'ham', ANN], [message, 'spam', BEN]);
    expect(forget(store, { user: 'ben' })).toMatchObject([{ before: 'spam', after: 'ham' }]);
    expect(countsOf(store)).toEqual(countsOf(storeWith([message, 'ham'])));
  });

  test.each([
    ['folder', 1],
    ['folder:/home/ben', 1],
    ['folder:/home/be', 0],
  ])('the source %s takes %i', (source, count) => {
    expect(forget(storeWith([message, 'spam', BEN]), { source })).toHaveLength(count);
  });

  test('leaves a tombstone without text, which an earlier decision cannot pass and a later one can', () => {
    const store = storeWith([message, 'spam']);
    const decide = (time) =>
      amend(store, [{ ...message, change: (entry) => withEvent(entry, { ...BEN, label: 'spam', time }) }]);
    forget(store, { fingerprints: [message.fingerprint] });
    decide(Date.now() - DAY);
    expect(store.size('examples')).toBe(0);
    decide(Date.now() + DAY);
    expect(labelIn(store, message)).toBe('spam');
  });
});

test('expiry by age keeps the newest of each class', () => {
  const messages = [0, 1, 2, 3].map((n) => read(clear('spam', n)));
  const store = storeWith([read(clear('ham', 0)), 'ham']);
  for (const [at, message] of messages.entries()) {
    const decision = { ...ANN, label: 'spam', time: Date.now() + at * DAY };
    amend(store, [{ ...message, change: (entry) => withLabel(entry, decision) }]);
  }
  expect(
    expire(store, { max_age_days: 30, max_per_class: 100, min_per_class: 2 }, Date.now() + 90 * DAY),
  ).toBe(2);
  expect(messages.map((message) => labelIn(store, message))).toEqual([undefined, undefined, 'spam', 'spam']);
  expect(store.state.examples).toEqual({ spam: 2, ham: 1 });
});

test('a transaction that fails leaves nothing behind', () => {
  const store = storeWith();
  const label = (entry) => withLabel(entry, { ...ANN, label: 'spam', time: 1 });
  const amendments = [
    { ...read(clear('spam', 1)), change: label },
    { fingerprint: 'ab'.repeat(16), change: label },
  ];
  expect(() => amend(store, amendments)).toThrow(/without an example/);
  expect([store.size('ledger'), store.size('examples'), store.size('wordlist')]).toEqual([0, 0, 0]);
});

test('counts from a tokenizer that is too old give no verdict, and are made anew by the next fit', async () => {
  const store = storeWith([read(clear('spam', 1)), 'spam']);
  const sound = countsOf(store);
  store.write(() => {
    store.state = { ...store.state, tokenizer: 0 };
    store.tables.wordlist.putSync('stale', Buffer.alloc(8, 1));
  });
  expect((await new Classifier(store).update(scoring)).missing).toMatch(/bogogate rebuild/);
  await fitModel(store, scoring);
  expect(countsOf(store)).toEqual(sound);
});

test("the first release's counts and model go on scoring until the next fit, also through a new label", async () => {
  const store = storeWith();
  for (const label of ['spam', 'ham']) {
    const readings = Array.from({ length: 30 }, (_, n) => read(clear(label, n)));
    labelMessages(store, readings, label, ANN);
  }
  await fitModel(store, scoring);
  store.write(() => {
    store.state = { ...store.state, tokenizer: 1 };
  });
  const band = async () =>
    (await new Classifier(store).update(scoring)).score(read(clear('spam', 99)).example).band;
  expect(await band()).toBe('Spam');
  labelMessages(store, [read(clear('ham', 50))], 'ham', ANN);
  expect(await band()).toBe('Spam');
});
