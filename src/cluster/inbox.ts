// Writes the stream's records to the store, many to a transaction. Each transaction also notes how far it has read.
// A record that is not valid is logged and left out.
import { BATCH } from '../store/amend.ts';
import type { Link } from './link.ts';
import { applyMessages, type Incoming } from './messages.ts';
import { BadRecord, decode, echo, head, heartbeat, heldRecord, messageRecord } from './records.ts';
import type { Delivered } from './stream.ts';

/** Of deflated records, which make a few times as much text. */
const BATCH_BYTES = 2 ** 23;
/** How long a record waits for others to share its transaction: usually, and when many more are to come. */
const SHORT_WAIT = 5;
const LONG_WAIT = 2000;
const MANY = 100;

const SUBJECT =
  /^(?:message\.[0-9a-f]{32}|head\.(?:applied|[0-9a-f]{32})|host\.[0-9a-f]{12}|held(?:\.[0-9a-f]{12}){2}|part\..*)$/;

export class Inbox {
  /** The place of the last record that came. */
  taken = 0;
  /** Whether a host has joined that has yet to hear from this one. */
  hasNewcomer = false;
  /** The first failure in reading or writing records, which ends the session. */
  failure: unknown;
  private readonly link: Link;
  /** Records before this place were in the stream before this host joined. */
  private readonly joinedAt: number;
  private messages: Incoming[] = [];
  private others: (() => void)[] = [];
  private bytes = 0;
  private timer: NodeJS.Timeout | undefined;
  private wait = Infinity;
  private isClosed = false;

  constructor(link: Link) {
    this.link = link;
    this.joinedAt = link.progress.pulse;
    this.taken = link.progress.read;
  }

  readonly fail = (error: unknown): void => {
    this.failure ??= error;
  };

  get hasCaughtUp(): boolean {
    return this.link.progress.read >= this.joinedAt;
  }

  take(record: Delivered, toCome: number): void {
    if (this.isClosed) return;
    try {
      this.add(record);
    } catch (error) {
      this.link.refuse(record.subject, error);
    }
    this.taken = record.place;
    this.bytes += record.bytes.length;
    if (this.messages.length >= BATCH || this.bytes >= BATCH_BYTES) this.flush();
    else this.flushWithin(toCome < MANY ? SHORT_WAIT : LONG_WAIT);
  }

  takeEcho(bytes: Uint8Array): void {
    if (this.isClosed) return;
    const { link } = this;
    try {
      const { host, ...record } = decode(echo, bytes);
      if (host === link.host) return;
      link.extendTo(record.place);
      const heardAt = Date.now();
      this.others.push(() => link.table.hosts.put(host, { ...record, heardAt }));
      this.flushWithin(SHORT_WAIT);
    } catch (error) {
      link.refuse('echo', error);
    }
  }

  private flushWithin(wait: number): void {
    if (this.wait <= wait) return;
    clearTimeout(this.timer);
    this.wait = wait;
    this.timer = setTimeout(() => this.flush(), wait);
  }

  private add({ subject, place, time, bytes }: Delivered): void {
    const { table, host } = this.link;
    if (!SUBJECT.test(subject)) throw new BadRecord('its subject is not known');
    const [kind, id] = subject.split(/\.(.*)/);
    if (kind !== 'host') this.link.lastChange = place;
    if (kind === 'message') {
      this.messages.push({ ...decode(messageRecord, bytes), fingerprint: id, place });
    } else if (kind === 'head') {
      const record = { ...decode(head, bytes), place };
      this.others.push(() => table.heads.put(id, record));
    } else if (kind === 'host' && id !== host) {
      // A live heartbeat is dated by our clock, so that clock skew cannot make a host seem silent.
      const heardAt = place < this.joinedAt ? Math.min(Math.round(time), Date.now()) : Date.now();
      const record = { ...decode(heartbeat, bytes), place, heardAt };
      this.others.push(() => {
        const known = table.hosts.get(id);
        if (known?.run !== record.run) this.hasNewcomer = true;
        // Its echo may have come first, with a later `heardAt`.
        if (known?.place !== place) table.hosts.put(id, record);
      });
    } else if (kind === 'held') {
      const record = decode(heldRecord, bytes);
      this.others.push(() => {
        if (record) table.held.put(id, record);
        else {
          table.held.remove(id);
          table.gone.put(id, place);
        }
      });
    }
  }

  private flush(): void {
    const { link, messages, others } = this;
    clearTimeout(this.timer);
    this.wait = Infinity;
    this.messages = [];
    this.others = [];
    this.bytes = 0;
    try {
      link.write(() => {
        if (messages.length > 0) applyMessages(link.table, messages, link.config.queue);
        for (const apply of others) apply();
        link.table.advance({ read: this.taken });
      });
    } catch (error) {
      // Applying any later record would move `read` past these.
      this.close();
      this.fail(error);
    }
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
  }
}
