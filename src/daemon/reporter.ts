// What the daemon does at the end of each message: one log line, the traffic counts, its signals, and a copy of
// an Unsure for the review queue. All writing is left to the writer.
import type { Logger } from 'pino';
import { listing, type TaskReport } from '../filter/live-task.ts';
import { idOf } from '../store/queue.ts';
import type { Traffic } from '../store/tables.ts';
import { countVerdict, noTraffic } from '../store/traffic.ts';
import { SECOND } from '../time.ts';
import type { ServiceThread } from './service-thread.ts';
import type { ToWriter } from './writer.ts';

/** How many messages to the writer may wait in memory while another process holds the write lock. */
const MOST_PENDING = 1000;
const COUNT_EVERY = 2 * SECOND;

function logLine(report: TaskReport): object {
  const { via, envelope, scanned, action, outcome, heldAs, bytes, milliseconds } = report;
  const verdict = scanned?.result?.verdict;
  return {
    via,
    queueId: outcome.queueId,
    client: envelope.client,
    helo: envelope.helo,
    login: envelope.login,
    from: envelope.from,
    to: envelope.to,
    messageId: scanned?.messageId,
    id: scanned && idOf(scanned.fingerprint),
    bytes,
    verdict: verdict?.band,
    spamicity: verdict?.spamicity,
    reason: verdict?.reason,
    action,
    heldAs,
    reply: outcome.reply,
    detail: outcome.detail,
    ms: Math.round(milliseconds * 10) / 10,
  };
}

export class Reporter {
  /** None while the store cannot be used. */
  private readonly writer: () => ServiceThread<ToWriter> | undefined;
  private readonly log: Logger;
  private readonly timer = setInterval(() => this.sendTraffic(), COUNT_EVERY);
  private traffic: Traffic | undefined;

  constructor(log: Logger, writer: () => ServiceThread<ToWriter> | undefined) {
    this.writer = writer;
    this.log = log;
  }

  report(report: TaskReport): void {
    this.log.info(logLine(report), 'message');
    const { scanned, action, envelope, outcome } = report;
    // Mail that was deferred will come again.
    if (!scanned?.result || !(outcome.accepted || action === 'reject')) return;
    const { fingerprint, example, signals } = scanned;
    const { verdict } = scanned.result;
    this.traffic ??= noTraffic();
    countVerdict(this.traffic, verdict.band, verdict.spamicity);

    const writer = this.writer();
    if (writer && writer.pending >= MOST_PENDING) {
      if (example) this.log.warn({ id: idOf(fingerprint) }, 'not queued for review: the store is busy');
      return;
    }
    if (Object.keys(signals).length > 0) writer?.send({ type: 'signals', fingerprint, signals });
    if (example)
      writer?.send({
        type: 'unsure',
        arrival: { fingerprint, example, waiting: listing(scanned, verdict, envelope) },
      });
  }

  private sendTraffic(): void {
    if (this.traffic) this.writer()?.send({ type: 'traffic', traffic: this.traffic });
    this.traffic = undefined;
  }

  close(): void {
    clearInterval(this.timer);
    this.sendTraffic();
  }
}
