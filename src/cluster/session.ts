// The work of one connection: catch up, then send and read side by side. It ends when it is told to, and
// otherwise only by throwing. All that it has done is in the store, so the next one goes on from there.
import { setTimeout as sleep } from 'node:timers/promises';
import { HeldOutbox } from '../quarantine/remote/outbox.ts';
import { Errands } from '../quarantine/remote/requests.ts';
import { SECOND } from '../time.ts';
import { changedDocuments, collectDocuments } from './documents.ts';
import { Inbox } from './inbox.ts';
import { PULSE_EVERY } from './lag.ts';
import type { Link } from './link.ts';
import { Outbox } from './outbox.ts';
import { receiveDocuments, sendDocument } from './parts.ts';
import { sweep } from './sweep.ts';

const LOOK_EVERY = SECOND / 10;
/** A stream that has records for us, and gives none for this long, is stuck. */
const STUCK_AFTER = 10 * SECOND;

export class Session {
  private readonly link: Link;
  private readonly inbox: Inbox;
  private readonly outbox: Outbox;
  private readonly heldOutbox: HeldOutbox;
  private readonly errands: Errands;
  private failure: unknown;
  private documentsSeenAt = 0;
  private silence = 0;

  /** `link` must have joined. */
  constructor(link: Link) {
    this.link = link;
    this.inbox = new Inbox(link, this.fail);
    this.outbox = new Outbox(link);
    this.heldOutbox = new HeldOutbox(link);
    this.errands = new Errands(link);
  }

  private readonly fail = (error: unknown): void => {
    this.failure ??= error;
  };

  /** `onHeard` is called once the stream is seen to deliver, and `onInStep` once nothing is left to read or send. */
  async run(stop: AbortSignal, onHeard: () => void, onInStep: () => void): Promise<void> {
    const { link, inbox } = this;
    const { read } = link.progress;
    link.stream.follow(read, (record, toCome) => inbox.take(record, toCome)).catch(this.fail);
    link.stream.listen((bytes) => inbox.takeEcho(bytes), this.fail);
    try {
      while (link.progress.read === read && !stop.aborted) await this.rest();
      if (!stop.aborted) onHeard();
      let wasInStep = false;
      while (!stop.aborted) {
        if (await this.step()) continue;
        if (!wasInStep && link.isInStep) {
          wasInStep = true;
          onInStep();
        }
        await this.rest();
      }
    } finally {
      inbox.close();
      await this.errands.finish();
    }
  }

  private async rest(): Promise<void> {
    const { taken } = this.inbox;
    await sleep(LOOK_EVERY);
    // Counted in rests, since a wait for the store's lock is no fault of the stream's.
    this.silence = this.inbox.taken === taken && this.link.unread > 0 ? this.silence + LOOK_EVERY : 0;
    if (this.silence > STUCK_AFTER) this.fail(new Error('the stream stopped delivering'));
    if (this.failure) throw this.failure;
  }

  private collectDocuments(): void {
    const { link } = this;
    if (performance.now() - this.documentsSeenAt < SECOND / 2) return;
    this.documentsSeenAt = performance.now();
    if (changedDocuments(link.table).length > 0) link.write(() => collectDocuments(link.table));
  }

  /** Gives whether it sent anything, in which case more may be waiting. */
  private async step(): Promise<boolean> {
    const { link, outbox, heldOutbox } = this;
    if (this.failure) throw this.failure;
    this.errands.takeUp(Date.now());
    outbox.collect();
    this.collectDocuments();

    // Nothing is sent before the stream has been read, so that forgotten text does not return to it.
    if (this.inbox.hasCaughtUp) {
      heldOutbox.collect();
      // These compare the store with the stream, and so wait until what was sent has come back.
      if (link.unread === 0) {
        outbox.collectQueue();
        await receiveDocuments(link);
        if (await sendDocument(link)) return true;
      }
      if ((await outbox.send()) || (await heldOutbox.send())) return true;
    }

    if (this.inbox.hasNewcomer) link.echo();
    this.inbox.hasNewcomer = false;
    const isDue = Math.abs(Date.now() - link.beatAt) >= PULSE_EVERY;
    if (isDue || (!link.hasSaidInStep && link.isInStep)) await link.beat();
    if (isDue && this.inbox.hasCaughtUp) await sweep(link, Date.now());
    return false;
  }
}
