// The way of one message through the daemon: read and spooled as it arrives, decided, held if need be,
// and reported once at its end.
import type { Config } from '../config/schema.ts';
import { reasonOf } from '../errors.ts';
import { fieldValue, type Reading } from '../message/example.ts';
import { MessageReader } from '../message/reader.ts';
import { isVerdictField, withVerdict } from '../message/verdict-header.ts';
import { Quarantine } from '../store/quarantine.ts';
import type { Waiting } from '../store/tables.ts';
import { decide, headerValue, type Ruling } from './decide.ts';
import { type Decision, type Envelope, type Intake, type Outcome, Refusal, type Verdict } from './intake.ts';
import type { Judge } from './judge.ts';
import { Spool, type SpoolSpace } from './spool.ts';

const SHOWN_CHARS = 300;

/** All that happened to one message. One that was dropped early has no reading and no ruling. */
export interface Passage {
  via: 'smtp' | 'milter';
  envelope: Envelope;
  bytes: number;
  milliseconds: number;
  reading?: Reading;
  ruling?: Ruling;
  heldAs?: string;
  outcome: Outcome;
}

export interface Surroundings {
  config: Config;
  space: SpoolSpace;
  judge(): Promise<Judge>;
  report(passage: Passage): void;
}

/** How a message is listed, in the queue and in quarantine. */
export function listing({ example }: Reading, envelope: Envelope, { spamicity }: Verdict): Waiting {
  const { from, to, client, helo } = envelope;
  return {
    time: Date.now(),
    from: fieldValue(example, 'from').slice(0, SHOWN_CHARS) || from,
    subject: fieldValue(example, 'subject').slice(0, SHOWN_CHARS),
    spamicity,
    envelope: { from, to, client, helo },
  };
}

export class MessageIntake implements Intake {
  private readonly around: Surroundings;
  private readonly passage: Omit<Passage, 'outcome' | 'milliseconds'>;
  private readonly started = performance.now();
  private readonly reader = new MessageReader();
  private readonly spool: Spool | undefined;
  private isClosed = false;

  constructor(around: Surroundings, envelope: Envelope, via: Passage['via']) {
    this.around = around;
    this.passage = { via, envelope, bytes: 0 };
    // Postfix keeps a milter's message, so we need the bytes only to hold it.
    const needsBytes = via === 'smtp' || Object.values(around.config.actions).includes('quarantine');
    this.spool = needsBytes ? new Spool(around.space) : undefined;
  }

  write(chunk: Buffer): void {
    this.passage.bytes += chunk.length;
    this.reader.write(chunk);
    this.spool?.write(chunk);
  }

  async decide(unscored?: string): Promise<Decision> {
    const { passage, around } = this;
    const reading = this.reader.end();
    // In stored mail our header marks our hop. In live mail it can only be forged.
    reading.example.fields = reading.example.fields.filter(([name]) => !isVerdictField(name));
    passage.reading = reading;
    passage.ruling = await decide(
      { reading, envelope: passage.envelope, unscored },
      around.config,
      around.judge,
    );

    const { verdict, action } = passage.ruling;
    if (action === 'reject') throw new Refusal(550, '5.7.1 This message looks like spam');
    if (this.spool?.failure && (passage.via === 'smtp' || action === 'quarantine')) {
      throw new Refusal(452, '4.3.1 No room for this message now, try again later', this.spool.failure);
    }
    if (verdict && action === 'quarantine') return { action, id: await this.hold(reading, verdict) };
    return { action: 'tag', header: verdict && headerValue(verdict) };
  }

  private async hold(reading: Reading, verdict: Verdict): Promise<string> {
    const { passage } = this;
    const listed = listing(reading, passage.envelope, verdict);
    const envelope = { ...listed.envelope, parameters: passage.envelope.parameters };
    const record = { ...listed, envelope, band: verdict.band, fingerprint: reading.fingerprint };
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
    const { via, envelope, bytes, reading, ruling, heldAs } = this.passage;
    const milliseconds = performance.now() - this.started;
    this.around.report({ via, envelope, bytes, milliseconds, reading, ruling, heldAs, outcome });
  }
}
