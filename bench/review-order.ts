// Does the page's order teach more than oldest first? Replays of the SpamAssassin corpus, in date order,
// through the real store and queue. The result does not depend on the machine's load.
//   npx tsx bench/review-order.ts daily|once
import { readFileSync } from 'node:fs';
import { spamAssassinCorpus } from '../scripts/corpus.ts';
import { loadConfig } from '../src/config/load.ts';
import { Classifier } from '../src/filter/classifier.ts';
import { corpusOf, type Sample } from '../src/lab/corpus.ts';
import { readMessage } from '../src/message/reader.ts';
import { ReviewQueue } from '../src/review/queue.ts';
import { type Arrival, enqueue, queueItems } from '../src/store/queue.ts';
import { openStore } from '../src/store/store.ts';
import { MINUTE } from '../src/time.ts';
import { labelMessages } from '../src/training/label.ts';
import { fitModel } from '../src/training/model.ts';
import { arrivalOf } from './review/arrivals.ts';
import { heading, row, scratch } from './speed/measure.ts';

const DECISIONS = 100;
/** The daemon fits once labels come to rest; the overlay covers those between. */
const FIT_EVERY = 10;
/** An even sample of the mail before a replay's start. Few, so that more waits than is decided on. */
const TRAINED = 100;
const REPLAYS = 10;
const FIRST_START = 900;

/** `arriving` messages come before each session, and `last` after the last. Replays start `apart`. */
const PLANS = {
  daily: { sessions: 10, arriving: 350, last: 350, apart: 100 },
  once: { sessions: 1, arriving: 2000, last: 1000, apart: 200 },
};
type Plan = (typeof PLANS)['daily'];

/** Each gives the messages of the next decision, of which the person reads the first. */
const ORDERS: Record<string, (queue: ReviewQueue, made: number) => Promise<{ fingerprint: string }[]>> = {
  'no decisions': async () => [],
  'oldest first': async ({ store }) => [...queueItems(store)].slice(0, 1),
  async "the page's order"(queue, made) {
    if (made % FIT_EVERY === 0) await fitModel(queue.store, queue.config.scoring);
    await queue.settle();
    return queue.groups()[0] ?? [];
  },
};

/** All mail after the first session is later mail, and is counted by the verdict that it got as it came. */
async function replay(corpus: Sample[], plan: Plan, start: number, next: (typeof ORDERS)[string]) {
  const config = await loadConfig({ data: scratch() });
  const store = openStore(config.data);
  const first = corpus.slice(0, start).filter((_, at) => at % (start / TRAINED) === 0);
  for (const label of ['spam', 'ham'] as const) {
    labelMessages(
      store,
      first.filter((sample) => sample.label === label),
      label,
      { source: 'train', user: '' },
    );
  }
  const truth = new Map(corpus.map(({ fingerprint, label }) => [fingerprint, label]));
  const counts = {
    decisions: 0,
    labelled: 0,
    mislabelled: 0,
    later: 0,
    unsure: 0,
    hamAsSpam: 0,
    spamAsHam: 0,
  };
  const now = Date.now();
  let place = start;

  async function arrive(count: number, isLater: boolean): Promise<void> {
    await fitModel(store, config.scoring);
    const classifier = await new Classifier(store).update(config.scoring);
    const unsure: Arrival[] = [];
    for (const sample of corpus.slice(place, place + count)) {
      const { band } = classifier.score(sample.example);
      const time = now + place++ * MINUTE;
      if (band === 'Unsure') unsure.push(arrivalOf(sample, time));
      if (!isLater) continue;
      counts.later++;
      if (band === 'Unsure') counts.unsure++;
      else if (band.toLowerCase() !== sample.label)
        counts[sample.label === 'ham' ? 'hamAsSpam' : 'spamAsHam']++;
    }
    enqueue(store, unsure, config.queue, now);
  }

  const queue = new ReviewQueue(store, config, console.error);
  for (let session = 0; session < plan.sessions; session++) {
    await arrive(plan.arriving, session > 0);
    for (let made = 0; made < DECISIONS / plan.sessions; made++) {
      const ids = (await next(queue, made)).map(({ fingerprint }) => fingerprint);
      const label = truth.get(ids[0]);
      if (!label) break;
      counts.decisions++;
      counts.labelled += queue.label(ids, label, '').length;
      counts.mislabelled += ids.filter((id) => truth.get(id) !== label).length;
    }
    queue.close();
  }
  await arrive(plan.last, true);
  await store.close();
  return counts;
}

const plan = PLANS[process.argv[2] as keyof typeof PLANS];
if (!plan) throw new Error('say which replay: daily or once');
const corpus = corpusOf(
  spamAssassinCorpus().map(({ path, label }) => ({ ...readMessage(readFileSync(path)), name: path, label })),
);
heading(
  'order',
  'start',
  'decisions',
  'labelled',
  'mislabelled',
  'later mail',
  'Unsure',
  'ham as Spam',
  'spam as Ham',
);
for (const [name, next] of Object.entries(ORDERS)) {
  const runs: number[][] = [];
  for (let at = 0; at < REPLAYS; at++) {
    const start = FIRST_START + at * plan.apart;
    runs.push(Object.values(await replay(corpus, plan, start, next)));
    row(name, `${start}`, ...runs[at].map(String));
  }
  row(
    name,
    'mean',
    ...runs[0].map((_, at) => (runs.reduce((sum, run) => sum + run[at], 0) / REPLAYS).toFixed(1)),
  );
}
