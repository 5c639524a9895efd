// Prometheus metrics at /metrics, and a health check at /health.
import { createServer } from 'node:http';
import { Counter, collectDefaultMetrics, Gauge, Histogram, register } from 'prom-client';
import type { HostLag } from '../cluster/lag.ts';
import { reasonOf } from '../errors.ts';
import type { TaskReport } from '../filter/live-task.ts';
import type { Status } from '../filter/status.ts';
import type { Address } from '../net/address.ts';
import { listen } from '../net/listen.ts';
import { printable } from '../printable.ts';
import { SECOND } from '../time.ts';
import type { Service } from './service.ts';

export type Gauged = Status & { cluster: HostLag[] };

export interface Metrics extends Service {
  count(report: TaskReport): void;
}

function statusGauges(): (status: Gauged | undefined) => void {
  const gauge = (name: string, help: string, labelNames: string[] = []): Gauge =>
    new Gauge({ name: `bogogate_${name}`, help, labelNames });
  const up = gauge('store_up', '1 if the store can be read.');
  const trained = gauge('trained', '1 if there is enough training to give verdicts.');
  const examples = gauge('examples', 'Trained messages in the ledger.', ['label']);
  const tokens = gauge('tokens', 'Tokens in the wordlist.');
  const bytes = gauge('store_bytes', 'The size of the store.');
  const queued = gauge('queue_messages', 'Messages that wait for review.');
  const held = gauge('quarantine_messages', 'Messages in quarantine.');
  const fitted = gauge('model_fitted_timestamp_seconds', 'When the model was last fitted.');
  const caught = gauge(
    'expected_catch_ratio',
    'The share of spam that should be marked Spam; NaN if unknown.',
  );
  const hamAsSpam = gauge(
    'expected_ham_as_spam_ratio',
    'The share of ham that may be marked Spam; NaN if unknown.',
  );
  const tested = gauge('tested_examples', 'The messages that the expected rates rest on.', ['label']);
  const collapsed = gauge('model_collapsed', '1 while an expected rate is bad, or far worse than it was.');
  const leftOut = gauge('labels_left_out', 'Labels that the model was fitted without, as probably wrong.');
  const doubted = gauge('doubted_labels', 'The labels left out, of each doubted user or source.', [
    'labeller',
    'label',
  ]);
  const hosts = {
    lagSeconds: gauge('cluster_lag_seconds', 'How long ago a host was last in step.', ['host']),
    isInTouch: gauge('cluster_in_touch', '1 if a host has been heard from lately.', ['host']),
    unsent: gauge('cluster_unsent', 'Changes that a host has yet to send.', ['host']),
    unread: gauge('cluster_unread', 'Changes that a host has yet to read.', ['host']),
  };

  return (status) => {
    up.set(Number(status !== undefined));
    trained.set(Number(status !== undefined && !status.missing));
    if (!status) return;
    for (const [label, count] of Object.entries(status.examples)) examples.set({ label }, count);
    tokens.set(status.tokens);
    bytes.set(status.bytes);
    queued.set(status.queued);
    held.set(status.held);
    fitted.set((status.fittedAt ?? 0) / SECOND);
    const { health } = status;
    caught.set(health.expected?.caught ?? Number.NaN);
    hamAsSpam.set(health.expected?.hamAsSpam ?? Number.NaN);
    for (const label of ['spam', 'ham'] as const) tested.set({ label }, health.expected?.tested[label] ?? 0);
    collapsed.set(Number(health.warnings.some(({ kind }) => kind !== 'labeller')));
    leftOut.set(health.leftOut);
    doubted.reset();
    for (const { labeller, label, leftOut } of health.doubted) doubted.set({ labeller, label }, leftOut);
    for (const name of Object.keys(hosts) as (keyof typeof hosts)[]) {
      hosts[name].reset();
      for (const lag of status.cluster) hosts[name].set({ host: lag.host }, Number(lag[name]));
    }
  };
}

/** `status` and `health` reject while the store cannot be read. `health` gives what is wrong with the training. */
export async function startMetrics(
  address: Address,
  status: () => Promise<Gauged>,
  health: () => Promise<string[]>,
): Promise<Metrics> {
  collectDefaultMetrics();
  const setGauges = statusGauges();
  const messages = new Counter({
    name: 'bogogate_messages_total',
    help: 'Messages, by the way in, the verdict, the action, and whether they were accepted.',
    labelNames: ['via', 'verdict', 'action', 'accepted'],
  });
  const seconds = new Histogram({
    name: 'bogogate_message_seconds',
    help: "The time from a message's first byte to the last reply.",
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.5, 2.5, 10, 60],
  });

  async function answer(path: string): Promise<[code: number, text: string, type?: string]> {
    if (path === '/metrics') {
      setGauges(await status().catch(() => undefined));
      return [200, await register.metrics(), register.contentType];
    }
    if (path !== '/health') return [404, 'try /metrics or /health\n'];
    const faults = await health();
    return [200, faults.map((fault) => `ok, but ${printable(fault)}\n`).join('') || 'ok\n'];
  }

  const server = createServer(async (request, response) => {
    const answered = answer(request.url?.split('?')[0] ?? '');
    const [code, text, type] = await answered.catch((error) => [503, `${reasonOf(error)}\n`] as const);
    response.writeHead(code, { 'content-type': type ?? 'text/plain; charset=utf-8' }).end(text);
  });
  await listen(server, address, 'metrics.listen');

  return {
    count({ via, scanned, action = 'none', outcome, milliseconds }): void {
      const verdict = scanned?.result?.verdict.band ?? 'none';
      messages.inc({ via, verdict, action, accepted: String(outcome.accepted) });
      seconds.observe(milliseconds / SECOND);
    },
    async close(): Promise<void> {
      server.close().closeAllConnections();
    },
  };
}
