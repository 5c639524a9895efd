import { beforeEach, expect, test } from 'vitest';
import { loadConfig } from '../../../src/config/load.ts';
import { fieldValue } from '../../../src/message/example.ts';
import { Quarantine } from '../../../src/quarantine/maildir.ts';
import { membersOf, messageDetails } from '../../../src/review/display.ts';
import { ReviewQueue } from '../../../src/review/queue.ts';
import { enqueue, queueItems } from '../../../src/store/queue.ts';
import { openStore } from '../../../src/store/store.ts';
import { labelMessages } from '../../../src/training/label.ts';
import { fitModel } from '../../../src/training/model.ts';
import { correctionsSince } from '../../../src/web/recent-labels.ts';
import { clear, mail } from '../../support/mail.ts';
import { LETTER, parcel, readingOf, until } from '../../support/review-site.ts';
import { scratch } from '../../support/scratch.ts';

const MAKER = { source: 'train', user: 'ann' };
let config: ReviewQueue['config'];
let store: ReviewQueue['store'];
let queue: ReviewQueue;

beforeEach(async () => {
  config = await loadConfig({ data: scratch() });
  Object.assign(config.scoring, { ham_cutoff: 0.02, spam_cutoff: 0.98 });
  store = openStore(config.data);
  for (const label of ['spam', 'ham']) {
    const readings = Array.from({ length: 30 }, (_, n) => readingOf(clear(label, n)));
    labelMessages(store, readings, label, MAKER);
  }
  await fitModel(store, config.scoring);
  queue = new ReviewQueue(store, config, (error) => expect.unreachable(error));
  return () => queue.close();
});

async function arrive(messages) {
  const arrivals = messages.map(readingOf).map((reading, at) => {
    const [from, subject] = ['from', 'subject'].map((name) => fieldValue(reading.example, name));
    const envelope = { from: 'bounce@far.example', to: [`user${at}@example.test`] };
    return { ...reading, waiting: { time: Date.now() - at, from, subject, spamicity: 0.5, envelope } };
  });
  enqueue(store, arrivals, config.queue, Date.now());
  await queue.settle();
  return arrivals.map(({ fingerprint }) => fingerprint);
}

const idsOf = (groups) => groups.flat().map(({ fingerprint }) => fingerprint);
const campaign = (size) => Array.from({ length: size }, (_, n) => parcel(n));

function snapshot() {
  const { totals, examples } = store.state;
  const words = [...store.tables.wordlist.getRange()].map(
    ({ key, value }) => `${key} ${value.toString('hex')}`,
  );
  return { totals, examples, words, queue: [...queueItems(store)] };
}

test('the default scorer has its words marked in any letter case', async () => {
  await queue.settle();
  const message = readingOf(mail({ body: 'CASINO Lottery, said the Kernel' }));
  const { text } = messageDetails(queue.classifier, message);
  const towards = (sign) => text.filter(({ weight }) => sign * weight > 0).map((piece) => piece.text);
  expect([towards(1), towards(-1)]).toEqual([['CASINO', 'Lottery'], ['Kernel']]);
});

test('what a label makes sure drops out of the way, untrained', async () => {
  const [labelled, sibling, letter] = await arrive([
    parcel(0),
    parcel(0, { link: 'https://other.example/go' }),
    LETTER,
  ]);
  expect(queue.groups()).toHaveLength(3);
  queue.label([labelled], 'spam', 'ann');
  await queue.settle();
  expect(idsOf(queue.groups())).toEqual([letter]);
  expect(idsOf(queue.groups('', 'sure'))).toEqual([sibling]);
  expect(store.state.examples).toEqual({ spam: 31, ham: 30 });
});

test('held mail that has become Ham stays in view, since nobody has it yet', async () => {
  const [labelled, held] = await arrive([parcel(0), parcel(1)]);
  await new Quarantine(config).hold([Buffer.from(parcel(1))], {
    ...store.tables.queue.get(held),
    band: 'Unsure',
    fingerprint: held,
  });
  queue.quarantine.refresh();
  queue.label([labelled], 'ham', 'ann');
  await queue.settle();
  expect(queue.groups()).toMatchObject([[{ fingerprint: held, band: 'Ham' }]]);
});

test.each([
  ['at once', () => {}],
  ['once all is written', () => until(() => queue.work.training === 0)],
  ['after a fit', () => queue.settle().then(() => fitModel(store, config.scoring))],
])('undoing a large group %s leaves the counts and the queue as before', async (_, wait) => {
  const ids = await arrive(campaign(80));
  const before = snapshot();
  expect(queue.label(ids, 'spam', 'ann')).toHaveLength(80);
  expect(queue.groups()).toEqual([]);
  await wait();
  expect(await queue.undo(ids)).toBe(80);
  await queue.settle();
  expect(snapshot()).toEqual(before);
  expect(idsOf(queue.groups()).sort()).toEqual(ids.sort());
});

test('an undone label no longer moves the scores of other mail', async () => {
  const [labelled, sibling] = await arrive([parcel(0), parcel(1)]);
  const { spamicity } = queue.backlog.items.get(sibling);
  queue.label([labelled], 'spam', 'ann');
  await queue.settle();
  await queue.undo([labelled]);
  await queue.settle();
  expect(queue.backlog.items.get(sibling).spamicity).toBe(spamicity);
});

test('closing writes the rest of a large group', async () => {
  queue.label(await arrive(campaign(80)), 'spam', 'ann');
  queue.close();
  expect([store.size('queue'), store.state.examples.spam]).toEqual([0, 110]);
});

test("an undo leaves another source's label standing", async () => {
  const [id] = await arrive([LETTER]);
  queue.label([id], 'spam', 'ann');
  labelMessages(store, [readingOf(LETTER)], 'ham', MAKER);
  expect(correctionsSince(store, 0)).toEqual({ hamAsSpam: 1, spamAsHam: 0, settled: 0 });
  await queue.undo([id]);
  expect([store.size('queue'), store.state.examples]).toEqual([0, { spam: 30, ham: 31 }]);
});

test('mail that is labelled elsewhere leaves the queue, and takes no second label', async () => {
  const [id] = await arrive([LETTER]);
  labelMessages(store, [readingOf(LETTER)], 'ham', MAKER);
  expect(queue.label([id], 'spam', 'ann')).toEqual([]);
  await queue.refresh();
  expect([...queue.backlog.items.values()]).toEqual([]);
});

test('a skipped group goes last, and can come back', async () => {
  await arrive([...campaign(3), LETTER]);
  const [first, second] = queue.groups();
  queue.skip(idsOf([first]), true);
  expect(queue.groups()).toEqual([second, first]);
  queue.skip(idsOf([first]), false);
  expect(queue.groups()).toEqual([first, second]);
});

test('the one stranger in a large group is listed first, with the words that differ', async () => {
  const stranger = parcel(0, { from: 'clerk@parcel-desk.example' }).replace('charge', 'ransom');
  const [shown] = await arrive([...campaign(60), stranger]);
  expect(membersOf(queue, shown)[1]).toMatchObject({
    from: 'clerk@parcel-desk.example',
    differs: ['ransom'],
  });
});
