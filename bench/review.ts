// The review page with a full queue, while mail flows through the same daemon. It needs chromium and
// smtp-sink, and a quiet machine.
//   npm run bench:review
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { spamAssassinCorpus } from '../scripts/corpus.ts';
import { loadConfig } from '../src/config/load.ts';
import { readMessage } from '../src/message/reader.ts';
import { enqueue } from '../src/store/queue.ts';
import { openStore } from '../src/store/store.ts';
import { launchChromium } from '../test/system/review/chromium.ts';
import { arrivalOf } from './review/arrivals.ts';
import { trainOurs } from './speed/commands.ts';
import { asSent, copyOf, layOut } from './speed/corpora.ts';
import { PORTS, startOurs, startSink } from './speed/daemons.ts';
import { smtpSender } from './speed/load.ts';
import { BOGOGATE, heading, quantile, row, scratch } from './speed/measure.ts';

const QUEUED = 10_000;
const CAMPAIGN = 1000;
const MAIL_PER_SECOND = 50;
const OPENINGS = 7;
const LABELS = 60;
/** A fast reader. */
const BETWEEN_KEYS = 300;
const WEB = '127.0.0.1:21343';

const corpus = spamAssassinCorpus();
const messages = corpus.filter((_, at) => at % 6 !== 0).map(asSent);
const data = scratch();
trainOurs(data, layOut(corpus.filter((_, at) => at % 6 === 0)));

async function fillQueue(): Promise<void> {
  const longSpam = messages.findLast((bytes) => bytes.length > 8000) as Buffer;
  const arrivals = Array.from({ length: QUEUED }, (_, n) => {
    const at = n % messages.length;
    const bytes =
      n < CAMPAIGN ? copyOf(longSpam, n, 0) : copyOf(messages[at], 1 + Math.floor(n / messages.length), at);
    return arrivalOf(readMessage(bytes), Date.now() - n);
  });
  const store = openStore(data);
  enqueue(store, arrivals, (await loadConfig({ data })).queue, Date.now());
  await store.close();
}
await fillQueue();

// The widest Unsure band, so that the queue stays full of open questions, and new mail keeps joining it.
const config = join(scratch(), 'bogogate.toml');
writeFileSync(config, '[scoring]\nham_cutoff = 0\nspam_cutoff = 1\n');
const [browser, sink] = [await launchChromium(), await startSink()];
const daemon = await startOurs(data, ['--web', WEB, '--config', config]);
// Mail is taken before the page's thread is up.
while (!(await fetch(`http://${WEB}/`).then(Boolean, () => false))) await sleep(50);
const link = execFileSync(BOGOGATE[0], ['link', '--data', data], { encoding: 'utf8' }).trim();

const times: Record<string, number[]> = {};
function note(what: string, ms: number): void {
  times[what] ??= [];
  times[what].push(ms);
}
async function time<T>(what: string, work: () => Promise<T>): Promise<T> {
  const started = performance.now();
  const result = await work();
  note(what, performance.now() - started);
  return result;
}

const send = smtpSender(PORTS.smtp, messages);
let sent = 0;
const flow = setInterval(
  () => time('a message through the proxy', () => send(sent++)),
  1000 / MAIL_PER_SECOND,
);

/** In a new browser profile, until the first message's text is there. */
async function open(what: string) {
  const page = await (await browser.newContext()).newPage();
  await page.goto(link, { waitUntil: 'commit' });
  const shown = await page.waitForFunction(() => document.querySelector('.text') && performance.now());
  note(what, Number(await shown.jsonValue()));
  return page;
}

async function api(path: string, body?: object) {
  const headers = { Authorization: `Bearer ${link.split('#secret=')[1]}` };
  const response = await fetch(`http://${WEB}/api/${path}`, {
    headers,
    method: body ? 'POST' : 'GET',
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

await time('the daemon reads the whole queue after a start', async () => {
  await (await open('the page opens, just after a start')).close();
  while ((await api('queue')).work.reading > 0) await sleep(250);
});
const { tally, total, groups } = await api('queue?limit=10000');
console.log(
  `${tally.open} open and ${tally.sure} sure in ${total} groups; ${MAIL_PER_SECOND} messages a second flow`,
);
for (let round = 0; round < OPENINGS; round++) await (await open('the page opens')).close();

const { ids } = groups.toSorted((a, b) => b.ids.length - a.ids.length)[0];
await time(`a label on ${ids.length} copies answers`, () => api('queue/label', { ids, label: 'spam' }));

const page = await open('the page opens');
for (let round = 0; round < LABELS; round++) {
  await sleep(BETWEEN_KEYS);
  await page.waitForSelector('[aria-keyshortcuts=s][aria-disabled=false]');
  await page.evaluate(() => performance.clearResourceTimings());
  await page.keyboard.press(round % 2 ? 's' : 'h');
  const timing = await page.waitForFunction(() => {
    const entries = performance.getEntriesByType('resource');
    const label = entries.find(({ name }) => name.endsWith('/label'));
    const next = entries.find(({ name }) => name.includes('/messages/'));
    return label && next && [label.duration, next.startTime + next.duration - label.startTime];
  });
  const [answered, movedOn] = (await timing.jsonValue()) as number[];
  note('a label answers', answered);
  note('a label, until the next message is there', movedOn);
}
clearInterval(flow);

heading(`${QUEUED} queued`, 'times', 'median, ms', 'p95, ms', 'slowest, ms');
for (const [what, all] of Object.entries(times))
  row(what, `${all.length}`, quantile(all, 0.5), quantile(all, 0.95), quantile(all, 1));
console.log(`\nThe daemon's own memory: ${daemon.megabytes().heap.toFixed(0)} MB`);
await browser.close();
await daemon.stop();
await sink.stop();
