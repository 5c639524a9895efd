// Does the page's order teach more than oldest first? A replay of the SpamAssassin corpus through the real
// store and queue. It does not depend on the machine's load.
//   npx tsx bench/review-order.ts
import { readFileSync } from 'node:fs';
import { spamAssassinCorpus } from '../scripts/corpus.ts';
import { loadConfig } from '../src/config/load.ts';
import { Judge } from '../src/filter/judge.ts';
import { corpusOf, type Sample } from '../src/lab/corpus.ts';
import { sizeOf } from '../src/lab/splits.ts';
import { readMessage } from '../src/message/reader.ts';
import type { Group } from '../src/review/backlog.ts';
import { Desk } from '../src/review/desk.ts';
import { enqueue, queueItems } from '../src/store/queue.ts';
import { openStore } from '../src/store/store.ts';
import { labelMessages } from '../src/training/label.ts';
import { fitModel } from '../src/training/model.ts';
import { arrivalOf } from './review/arrivals.ts';
import { heading, row, scratch } from './speed/measure.ts';

const DECISIONS = 100;
/** The daemon fits once labels come to rest; the overlay covers those between. */
const FIT_EVERY = 10;
/** Of each class, in date order: the share that trains, and where the later mail starts. */
const FIRST_TRAINING = [0.03, 0.05, 0.08, 0.12, 0.16, 0.2];
const LATER_FROM = 0.7;

const oldest = (groups: Group[]): Group | undefined => groups.toSorted((a, b) => a[0].time - b[0].time)[0];

/** Each gives the messages of the next decision, of which the person reads the first. */
const ORDERS: Record<string, (desk: Desk) => { fingerprint: string }[] | undefined> = {
  'no decisions': () => undefined,
  'oldest first': ({ store }) => [...queueItems(store)].slice(0, 1),
  'oldest group that is still unsure': (desk) => oldest(desk.groups()),
  "the page's order": (desk) => desk.groups()[0],
};

function between(corpus: Sample[], from: number, to: number): Sample[] {
  const size = sizeOf(corpus);
  const seen = { spam: 0, ham: 0 };
  return corpus.filter(({ label }) => {
    const place = seen[label]++ / size[label];
    return place >= from && place < to;
  });
}

async function replay(corpus: Sample[], trained: number, next: (typeof ORDERS)[string]) {
  const config = await loadConfig({ data: scratch() });
  const store = openStore(config.data);
  for (const label of ['spam', 'ham'] as const) {
    const first = between(corpus, 0, trained).filter((sample) => sample.label === label);
    labelMessages(store, first, label, { source: 'train', user: '' });
  }
  const fittedJudge = async (): Promise<Judge> => {
    await fitModel(store, config.scoring);
    return new Judge(store).update(config.scoring);
  };
  const before = await fittedJudge();
  const unsure = between(corpus, trained, LATER_FROM).filter(
    ({ example }) => before.score(example).band === 'Unsure',
  );
  const now = Date.now();
  enqueue(
    store,
    unsure.map((sample, at) => arrivalOf(sample, now + at)),
    config.queue,
    now,
  );

  const truth = new Map(unsure.map(({ fingerprint, label }) => [fingerprint, label]));
  const desk = new Desk(store, config, console.error);
  const counts = {
    queued: unsure.length,
    labelled: 0,
    mislabelled: 0,
    unsure: 0,
    hamAsSpam: 0,
    spamAsHam: 0,
  };
  for (let decision = 1; decision <= DECISIONS; decision++) {
    await desk.settle();
    const ids = next(desk)?.map(({ fingerprint }) => fingerprint) ?? [];
    const label = truth.get(ids[0]);
    if (!label) break;
    counts.labelled += desk.label(ids, label, '').length;
    counts.mislabelled += ids.filter((id) => truth.get(id) !== label).length;
    if (decision % FIT_EVERY === 0) await fitModel(store, config.scoring);
  }
  desk.close();

  const after = await fittedJudge();
  for (const { example, label } of between(corpus, LATER_FROM, 1)) {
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
console.log(`${scorer}; ${between(corpus, LATER_FROM, 1).length} later messages in each replay`);
heading(
  'order',
  'trained first',
  'queued',
  'labelled',
  'mislabelled',
  'later: Unsure',
  'ham as Spam',
  'spam as Ham',
);
for (const [name, next] of Object.entries(ORDERS)) {
  const runs: number[][] = [];
  for (const trained of FIRST_TRAINING) {
    runs.push(Object.values(await replay(corpus, trained, next)));
    row(name, between(corpus, 0, trained).length.toString(), ...runs[runs.length - 1].map(String));
  }
  row(
    name,
    'mean',
    ...runs[0].map((_, at) => (runs.reduce((sum, run) => sum + run[at], 0) / runs.length).toFixed(1)),
  );
}
