// The way of one message through the daemon: read and spooled as it arrives, decided, held if need be,
// and reported once at its end.
import type { Config } from '../config/schema.ts';
import { reasonOf } from '../errors.ts';
import { MessageReader } from '../message/reader.ts';
import { withVerdict } from '../message/verdict-header.ts';
import { Quarantine } from '../store/quarantine.ts';
import type { Waiting } from '../store/tables.ts';
import { type Assessment, assess } from './assess.ts';
import { decide, headerValue, isExempt, type Ruling } from './decide.ts';
import { type Decision, type Envelope, type Intake, type Outcome, Refusal } from './intake.ts';
import type { Judge } from './judge.ts';
import { Spool, type SpoolSpace } from './spool.ts';

/** A message that comes within these may go to a helper whole. Any other is read as it arrives. */
const SMALL = { bytes: 128 * 1024, chunks: 100 };

/** All that happened to one message. One that was dropped early has no assessment and no ruling. */
export interface Passage {
  via: 'smtp' | 'milter';
  envelope: Envelope;
  bytes: number;
  milliseconds: number;
  assessment?: Assessment;
  ruling?: Ruling;
  heldAs?: string;
  outcome: Outcome;
}

/** Other threads that can assess a message. */
export interface Helpers {
  readonly areRunning: boolean;
  /** Gives undefined, at once or later, where none of them does it. */
  assess(chunks: Buffer[]): Promise<Assessment | undefined> | undefined;
}

export interface Surroundings {
  config: Config;
  space: SpoolSpace;
  helpers: Helpers | undefined;
  judge(): Promise<Judge>;
  report(passage: Passage): void;
}

/** How a message is listed, in the queue and in quarantine. */
export function listing(assessment: Assessment, envelope: Envelope): Waiting {
  const { from, to, client, helo } = envelope;
  return {
    time: Date.now(),
    from: assessment.from || from,
    subject: assessment.subject,
    spamicity: assessment.verdict.spamicity,
    envelope: { from, to, client, helo },
  };
}

export class MessageIntake implements Intake {
  private readonly around: Surroundings;
  private readonly passage: Omit<Passage, 'outcome' | 'milliseconds'>;
  private readonly started = performance.now();
  /** The chunks that have come, until they are read here. */
  private reading: Buffer[] | MessageReader;
  private readonly spool: Spool | undefined;
  private isClosed = false;

  constructor(around: Surroundings, envelope: Envelope, via: Passage['via']) {
    this.around = around;
    this.passage = { via, envelope, bytes: 0 };
    this.reading = around.helpers?.areRunning ? [] : new MessageReader();
    // Postfix keeps a milter's message, so we need the bytes only to hold it.
    const needsBytes = via === 'smtp' || Object.values(around.config.actions).includes('quarantine');
    this.spool = needsBytes ? new Spool(around.space) : undefined;
  }

  write(chunk: Buffer): void {
    this.passage.bytes += chunk.length;
    this.spool?.write(chunk);
    const { reading, passage } = this;
    if (Array.isArray(reading) && passage.bytes <= SMALL.bytes && reading.length < SMALL.chunks)
      reading.push(chunk);
    else this.reader().write(chunk);
  }

  private reader(): MessageReader {
    if (!Array.isArray(this.reading)) return this.reading;
    const reader = new MessageReader();
    for (const chunk of this.reading) reader.write(chunk);
    this.reading = reader;
    return reader;
  }

  private async assess(unscored: string | undefined): Promise<Assessment> {
    const { reading, around } = this;
    const helped = Array.isArray(reading) && !unscored ? await around.helpers?.assess(reading) : undefined;
    return helped ?? assess(this.reader(), around.judge, unscored);
  }

  async decide(unscored?: string): Promise<Decision> {
    const { passage, around } = this;
    const assessment = await this.assess(isExempt(passage.envelope, around.config) ? 'exempt' : unscored);
    passage.assessment = assessment;
    passage.ruling = decide(assessment.verdict, passage.envelope, around.config);

    const { verdict, action } = passage.ruling;
    if (action === 'reject') throw new Refusal(550, '5.7.1 This message looks like spam');
    if (this.spool?.failure && (passage.via === 'smtp' || action === 'quarantine')) {
      throw new Refusal(452, '4.3.1 No room for this message now, try again later', this.spool.failure);
    }
    if (action === 'quarantine') return { action, id: await this.hold(assessment) };
    return { action: 'tag', header: verdict && headerValue(verdict) };
  }

  private async hold(assessment: Assessment): Promise<string> {
    const { passage } = this;
    const listed = listing(assessment, passage.envelope);
    const envelope = { ...listed.envelope, parameters: passage.envelope.parameters };
    const record = {
      ...listed,
      envelope,
      band: assessment.verdict.band,
      fingerprint: assessment.fingerprint,
    };
    try {
      passage.heldAs = await new Quarantine(this.around.config).hold(this.tagged(), record);
      return passage.heldAs;
    } catch (error) {
      const detail = `cannot write to the quarantine: ${reasonOf(error)}`;
      throw new Refusal(452, '4.3.1 Cannot store this message now, try again later', detail);
    }
  }

  tagged(): Iterable<Buffer> {
    if (!this.spool) throw new Error('the bytes of this message were not kept');
    const verdict = this.passage.ruling?.verdict;
    return withVerdict(this.spool.chunks(), verdict && headerValue(verdict));
  }

  close(outcome: Outcome): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.spool?.free();
    const { via, envelope, bytes, assessment, ruling, heldAs } = this.passage;
    const milliseconds = performance.now() - this.started;
    this.around.report({ via, envelope, bytes, milliseconds, assessment, ruling, heldAs, outcome });
  }
}
