// One message's way through the daemon: it is spooled as it arrives, read and scanned once it is whole, held if
// need be, and reported at its end. A client that stalls thus takes no memory but the spool's.
import { reasonOf } from '../errors.ts';
import { readMessage } from '../message/reader.ts';
import { isBulk } from '../net/turns.ts';
import { Quarantine } from '../quarantine/maildir.ts';
import { receivedField } from '../quarantine/received-field.ts';
import type { Waiting } from '../store/tables.ts';
import { type Instruction, type LiveTask, type Outcome, Refusal, type Via } from './listener.ts';
import { type ScanContext, type Scanned, scanLive } from './live-scan.ts';
import { sharedAction } from './policy.ts';
import { readInTurns } from './read-in-turns.ts';
import { Spool, type SpoolSpace } from './spool.ts';
import type { Action, Envelope, Verdict } from './task.ts';
import { headerValue, withVerdict } from './x-bogosity.ts';

/** All that happened to one message. One that was dropped early was not scanned, and has no action. */
export interface TaskReport {
  via: Via;
  envelope: Envelope;
  bytes: number;
  milliseconds: number;
  scanned?: Scanned;
  action?: Action;
  heldAs?: string;
  outcome: Outcome;
}

export interface TaskContext extends ScanContext {
  space: SpoolSpace;
  /** Has another thread do the scan. Gives undefined, at once or later, if none does. */
  offload(envelope: Envelope, message: Buffer): Promise<Scanned | undefined> | undefined;
  report(report: TaskReport): void;
}

/** How a message is listed, in the queue and in quarantine. */
export function listing(
  scanned: Scanned,
  { spamicity }: Verdict,
  { from, to, client, helo }: Envelope,
): Waiting {
  const { subject } = scanned;
  return {
    time: Date.now(),
    from: scanned.from || from,
    subject,
    spamicity,
    envelope: { from, to, client, helo },
  };
}

export class SpooledTask implements LiveTask {
  private readonly context: TaskContext;
  /** What has happened so far. */
  private readonly report: Omit<TaskReport, 'milliseconds' | 'outcome'>;
  private readonly spool: Spool;
  private readonly started = performance.now();
  private isClosed = false;

  constructor(context: TaskContext, envelope: Envelope, via: Via) {
    this.context = context;
    this.report = { via, envelope, bytes: 0 };
    this.spool = new Spool(context.space);
  }

  write(chunk: Buffer): void {
    this.report.bytes += chunk.length;
    this.spool.write(chunk);
  }

  private async scan(unscored: string | undefined): Promise<Scanned> {
    const { spool, context } = this;
    const { envelope, bytes } = this.report;
    if (spool.failure) {
      const scanned = await scanLive(envelope, readMessage(Buffer.alloc(0)), context, spool.failure);
      return { ...scanned, example: undefined };
    }
    if (isBulk(bytes)) return scanLive(envelope, await readInTurns(spool.chunks()), context, unscored);
    const message = Buffer.concat([...spool.chunks()]);
    const offloaded = !unscored && (await context.offload(envelope, message));
    return offloaded || scanLive(envelope, readMessage(message), context, unscored);
  }

  async decide(unscored?: string): Promise<Instruction> {
    const { report } = this;
    report.scanned = await this.scan(unscored);
    const { result } = report.scanned;
    report.action = sharedAction(result?.dispositions ?? []);
    if (report.action === 'reject') throw new Refusal(550, '5.7.1 This message looks like spam');
    // Postfix keeps a milter's message, which goes on as Unsure.
    if (this.spool.failure && report.via === 'smtp') {
      throw new Refusal(452, '4.3.1 No room for this message now, try again later', this.spool.failure);
    }
    if (report.action === 'tag' || !result) return { action: 'tag', header: this.header };
    report.heldAs = await this.hold(report.scanned, result.verdict);
    return { action: 'quarantine', id: report.heldAs };
  }

  private get header(): string | undefined {
    const verdict = this.report.scanned?.result?.verdict;
    return verdict && headerValue(verdict);
  }

  private async hold(scanned: Scanned, verdict: Verdict): Promise<string> {
    const { via, envelope } = this.report;
    const listed = listing(scanned, verdict, envelope);
    const { server: _, ...kept } = envelope;
    const record = { ...listed, envelope: kept, band: verdict.band, fingerprint: scanned.fingerprint };
    const received = via === 'milter' ? receivedField(envelope, listed.time) : undefined;
    try {
      return await new Quarantine(this.context.config).hold(this.tagged(received), record);
    } catch (error) {
      const detail = `cannot write to the quarantine: ${reasonOf(error)}`;
      throw new Refusal(452, '4.3.1 Cannot store this message now, try again later', detail);
    }
  }

  /** `field` goes between our verdict and the message. */
  tagged(field?: Buffer): Iterable<Buffer> {
    return withVerdict(this.chunksAfter(field), this.header);
  }

  private *chunksAfter(field: Buffer | undefined): Generator<Buffer> {
    if (field) yield field;
    yield* this.spool.chunks();
  }

  close(outcome: Outcome): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.spool.free();
    this.context.report({ ...this.report, milliseconds: performance.now() - this.started, outcome });
  }
}
