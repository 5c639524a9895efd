// Does the page's order teach more than oldest first? Replays of the SpamAssassin corpus, in date order,
// through the real store and queue. The result does not depend on the machine's load.
//   npx tsx bench/review-order.ts
import { readFileSync } from 'node:fs';
import { spamAssassinCorpus } from '../scripts/corpus.ts';
import { loadConfig } from '../src/config/load.ts';
import { Judge } from '../src/filter/judge.ts';
import { corpusOf, type Sample } from '../src/lab/corpus.ts';
import { readMessage } from '../src/message/reader.ts';
import { Desk } from '../src/review/desk.ts';
import { enqueue, queueItems } from '../src/store/queue.ts';
import { openStore } from '../src/store/store.ts';
import { MINUTE } from '../src/time.ts';
import { labelMessages } from '../src/training/label.ts';
import { fitModel } from '../src/training/model.ts';
import { arrivalOf } from './review/arrivals.ts';
import { heading, row, scratch } from './speed/measure.ts';

const DECISIONS = 100;
/** The daemon fits once labels come to rest; the overlay covers those between. */
const FIT_EVERY = 10;
/** Each replay starts at one of these places in the corpus, trained on an even sample of the mail before. */
const STARTS = [900, 1100, 1300, 1500, 1700, 1900, 2100, 2300, 2500, 2700];
/** Few, so that many more messages wait than are decided on. Otherwise every order labels the same mail. */
const TRAINED = 100;
/** So many messages then arrive, whose unsures are reviewed, and so many after them are scored. */
const ARRIVING = 2000;
const LATER = 1000;

/** Each gives the messages of the next decision, of which the person reads the first. */
const ORDERS: Record<string, (desk: Desk, made: number) => Promise<{ fingerprint: string }[]>> = {
  'no decisions': async () => [],
  'oldest first': async ({ store }) => [...queueItems(store)].slice(0, 1),
  async "the page's order"(desk, made) {
    if (made % FIT_EVERY === 0) await fitModel(desk.store, desk.config.scoring);
    await desk.settle();
    return desk.groups()[0] ?? [];
  },
};

async function replay(corpus: Sample[], start: number, next: (typeof ORDERS)[string]) {
  const config = await loadConfig({ data: scratch() });
  const store = openStore(config.data);
  for (const label of ['spam', 'ham'] as const) {
    const first = corpus
      .slice(0, start)
      .filter((sample, at) => at % (start / TRAINED) === 0 && sample.label === label);
    labelMessages(store, first, label, { source: 'train', user: '' });
  }
  const fittedJudge = async (): Promise<Judge> => {
    await fitModel(store, config.scoring);
    return new Judge(store).update(config.scoring);
  };
  const before = await fittedJudge();
  const unsure = corpus
    .slice(start, start + ARRIVING)
    .filter(({ example }) => before.score(example).band === 'Unsure');
  const now = Date.now();
  enqueue(
    store,
    unsure.map((sample, at) => arrivalOf(sample, now - (unsure.length - at) * 10 * MINUTE)),
    config.queue,
    now,
  );

  const truth = new Map(unsure.map(({ fingerprint, label }) => [fingerprint, label]));
  const desk = new Desk(store, config, console.error);
  const counts = {
    queued: unsure.length,
    decisions: 0,
    labelled: 0,
    mislabelled: 0,
    unsure: 0,
    hamAsSpam: 0,
    spamAsHam: 0,
  };
  for (; counts.decisions < DECISIONS; counts.decisions++) {
    const ids = (await next(desk, counts.decisions)).map(({ fingerprint }) => fingerprint);
    const label = truth.get(ids[0]);
    if (!label) break;
    counts.labelled += desk.label(ids, label, '').length;
    counts.mislabelled += ids.filter((id) => truth.get(id) !== label).length;
  }
  desk.close();

  const after = await fittedJudge();
  for (const { example, label } of corpus.slice(start + ARRIVING).slice(0, LATER)) {
    const { band } = after.score(example);
    if (band === 'Unsure') counts.unsure++;
    else if (band.toLowerCase() !== label) counts[label === 'ham' ? 'hamAsSpam' : 'spamAsHam']++;
  }
  await store.close();
  return counts;
}

const corpus = corpusOf(
  spamAssassinCorpus().map(({ path, label }) => ({ ...readMessage(readFileSync(path)), name: path, label })),
);
const { scorer } = (await loadConfig({ data: scratch() })).scoring;
console.log(`${scorer}; ${LATER} later messages in each replay`);
heading(
  'order',
  'start',
  'queued',
  'decisions',
  'labelled',
  'mislabelled',
  'later: Unsure',
  'ham as Spam',
  'spam as Ham',
);
for (const [name, next] of Object.entries(ORDERS)) {
  const runs: number[][] = [];
  for (const start of STARTS) {
    runs.push(Object.values(await replay(corpus, start, next)));
    row(name, `${start}`, ...runs[runs.length - 1].map(String));
  }
  row(
    name,
    'mean',
    ...runs[0].map((_, at) => (runs.reduce((sum, run) => sum + run[at], 0) / runs.length).toFixed(1)),
  );
}
