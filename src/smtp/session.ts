// What the proxy answers to one client. Each command has a method, which gives the reply. It knows no socket.
// The caller runs one at a time, and `close` only between them. A command that cannot reach the next hop
// rejects with a `HopFailure`. A message goes on only when it is whole and decided.
import { type Filter, type LiveTask, refusalFor } from '../filter/listener.ts';
import type { Envelope } from '../filter/task.ts';
import { declaredSize, lastingParameters, parsePath } from './commands.ts';
import { HopFailure } from './next-hop.ts';
import { Relay } from './relay.ts';
import { formatReply, isPositive, type Reply, reply } from './reply.ts';
import type { Site } from './site.ts';
import { fromWire } from './wire-text.ts';
import { type Client, ClientRefused } from './xclient.ts';
import { type Forwarded, forwardedClient, parseXforward, XFORWARD_ATTRIBUTES } from './xforward.ts';

/** The next hop's extensions that work through us as they are. */
const PASSED_EXTENSIONS = ['PIPELINING', '8BITMIME', 'SMTPUTF8', 'DSN', 'ENHANCEDSTATUSCODES'];

/** RFC 2920 section 3.1, as Postfix reads it: no command may follow these before their reply. */
const LAST_IN_GROUP = new Set(['EHLO', 'HELO', 'DATA', 'NOOP', 'VRFY']);

const OK = reply(250, '2.0.0 Ok');
const NO_ANSWER = reply(451, '4.4.2 The mail server did not answer, try again later');
const TOO_LARGE = 'larger than smtp.max_message_mb';

export class Session {
  readonly #client: Client;
  readonly #site: Site;
  readonly #filter: Filter;
  readonly #relay: Relay;
  /** The client's name for itself, once the next hop has accepted it. */
  #helo: string | undefined;
  #mayPipeline = false;
  #isEncrypted = false;
  #forwarded: Forwarded = new Map();
  #envelope: Envelope | undefined;
  /** Open from DATA until the message's fate is known. */
  #task: LiveTask | undefined;
  #messageBytes = 0;

  constructor(client: Client, site: Site, filter: Filter) {
    this.#client = client;
    this.#site = site;
    this.#filter = filter;
    this.#relay = new Relay(client, site);
  }

  get isInTransaction(): boolean {
    return this.#envelope !== undefined;
  }

  /** In front, Postfix may refuse the client before it has said a word. */
  async greeting(): Promise<Reply> {
    if (this.#site.placement === 'front') await this.#relay.open();
    return reply(220, `${this.#site.hostname} ESMTP`);
  }

  /** Whether the client must have the reply to a command before it sends more. */
  mustWaitAfter(verb: string): boolean {
    return !this.#mayPipeline || LAST_IN_GROUP.has(verb);
  }

  /** The client did not wait for a reply. Postfix is told, and decides what to do about it. */
  noteOutOfTurn(): void {
    if (this.#site.placement === 'front') this.#relay.isOutOfTurn = true;
  }

  /** HELO or EHLO. */
  async hello(line: string): Promise<Reply> {
    const name = fromWire(line.slice('EHLO '.length)).trim();
    if (name === '') return this.refuse(501, '5.5.4 Syntax: EHLO hostname');
    // RFC 5321 section 4.1.4: it resets the transaction.
    this.reset();
    this.#helo = undefined;
    const answer = await this.#relay.hello(line);
    if (!isPositive(answer)) return answer;
    this.#helo = name;
    this.#mayPipeline = /^EHLO/i.test(line);
    return { code: 250, lines: [this.#site.hostname, ...(this.#mayPipeline ? this.#offer() : [])] };
  }

  /** RFC 3207 section 4.2: nothing that the client said before the handshake counts. */
  startTls(): void {
    this.reset();
    this.#helo = undefined;
    this.#isEncrypted = true;
  }

  xforward(line: string): Reply {
    if (this.#site.placement === 'front') return this.refuse(550, '5.7.0 Not authorised');
    if (this.#envelope) return this.refuse(503, '5.5.1 A transaction is in progress');
    const attributes = parseXforward(line);
    if (!attributes) return this.refuse(501, '5.5.4 Syntax: XFORWARD attribute=value ...');
    this.#forwarded = new Map([...this.#forwarded, ...attributes]);
    return OK;
  }

  async mail(line: string): Promise<Reply> {
    if (!this.#helo) return this.refuse(503, '5.5.1 Need HELO or EHLO command');
    if (this.#envelope) return this.refuse(503, '5.5.1 Nested MAIL command');
    const path = parsePath(line);
    if (!path) return this.refuse(501, '5.5.4 Syntax: MAIL FROM:<address>');
    if (this.#isTooBig(declaredSize(path))) return this.#tooBig();
    const answer = await this.#relay.mail(line, this.#forwarded);
    if (!isPositive(answer)) return answer;
    const direct = { client: this.#client.address, helo: this.#helo, names: this.#client.names };
    this.#envelope = {
      from: path.address,
      to: [],
      parameters: lastingParameters(path.parameters),
      ...(this.#forwarded.size > 0 ? forwardedClient(this.#forwarded) : direct),
    };
    return answer;
  }

  async recipient(line: string): Promise<Reply> {
    const envelope = this.#envelope;
    if (!envelope) return this.refuse(503, '5.5.1 Need MAIL command');
    const path = parsePath(line);
    if (!path) return this.refuse(501, '5.5.4 Syntax: RCPT TO:<address>');
    if (envelope.to.length >= this.#site.max_recipients && !this.#site.isAfterQueue) {
      // RFC 5321 section 4.5.3.1.10: the client sends to the rest in another transaction.
      return reply(452, '4.5.3 Too many recipients');
    }
    const answer = await this.#relay.recipient(line);
    if (isPositive(answer)) envelope.to.push(path.address);
    return answer;
  }

  /** The next hop hears DATA only after the verdict, so mail that is held or rejected needs only RSET. */
  data(): Reply {
    if (!this.#envelope?.to.length) return this.refuse(503, '5.5.1 No valid recipients');
    this.#task = this.#filter.open(this.#envelope, 'smtp');
    this.#messageBytes = 0;
    return reply(354, 'End data with <CR><LF>.<CR><LF>');
  }

  /** The next bytes of the message, after 354. */
  write(content: Buffer): void {
    this.#messageBytes += content.length;
    // Closing frees the bytes now. The client hears of it at the final dot, when it listens again.
    if (this.#isTooBig(this.#messageBytes)) this.#closeTask(this.#tooBig(), TOO_LARGE);
    else if (content.length > 0) this.#task?.write(content);
  }

  /** Gives 250 only from the next hop, or for a message that is held. It never rejects: our failures are 4xx. */
  async finalDot(): Promise<Reply> {
    const [task, envelope] = [this.#task, this.#envelope];
    this.reset();
    if (this.#isTooBig(this.#messageBytes)) return this.#tooBig();
    if (!task || !envelope) return this.refuse(503, '5.5.1 Need DATA command');
    if (this.#relay.isOutOfTurn) envelope.isOutOfTurn = true;
    try {
      const instruction = await task.decide(this.#whyUnscored(envelope));
      if (instruction.action === 'tag') return this.#closeTask(await this.#relay.send(task.tagged()));
      return this.#closeTask(reply(250, `2.0.0 Ok: accepted as ${instruction.id}`));
    } catch (error) {
      if (error instanceof ClientRefused) return this.#closeTask(error.reply);
      if (error instanceof HopFailure) return this.#closeTask(NO_ANSWER, error.message);
      const { code, message, detail } = refusalFor(error);
      return this.#closeTask(reply(code, message), detail);
    }
  }

  /** XFORWARD's attributes also last for one transaction only (XFORWARD_README). */
  reset(): Reply {
    this.#envelope = undefined;
    this.#forwarded = new Map();
    return OK;
  }

  /** A refusal of our own. After the queue a 5xx would make a bounce, so there it is temporary. */
  refuse(code: number, text: string): Reply {
    return this.#site.isAfterQueue ? reply(451, text.replace(/^5/, '4')) : reply(code, text);
  }

  /** May be called during a step, which then fails soon. */
  interrupt(): void {
    this.#relay.interrupt();
  }

  close(): void {
    this.#task?.close({ accepted: false, reply: 'connection lost before the final dot' });
    this.#relay.close();
  }

  #isTooBig(bytes: number): boolean {
    return bytes > this.#site.maxMessageBytes && !this.#site.isAfterQueue;
  }

  /** RFC 1870 section 6. */
  #tooBig(): Reply {
    return reply(552, `5.3.4 Message is larger than the limit of ${this.#site.maxMessageBytes} bytes`);
  }

  /** After the queue, a message that is over our limits is not refused, but goes on unscored. */
  #whyUnscored({ to }: Envelope): string | undefined {
    if (this.#messageBytes > this.#site.maxMessageBytes) return TOO_LARGE;
    return to.length > this.#site.max_recipients ? 'more recipients than smtp.max_recipients' : undefined;
  }

  #closeTask(answer: Reply, detail?: string): Reply {
    const text = formatReply(answer);
    const queueId = /queued as (\w+)/.exec(text)?.[1];
    this.#task?.close({ accepted: isPositive(answer), reply: text, detail, queueId });
    this.#task = undefined;
    return answer;
  }

  #offer(): string[] {
    const { extensions } = this.#relay;
    const offer = PASSED_EXTENSIONS.filter((keyword) => extensions.has(keyword));
    if (extensions.has('SIZE')) {
      // RFC 1870 section 4: no number, or 0, means no limit. After the queue, ours would make a bounce.
      const theirs = Number(extensions.get('SIZE')?.[0]) || Infinity;
      const limit = this.#site.isAfterQueue ? theirs : Math.min(theirs, this.#site.maxMessageBytes);
      offer.push(limit === Infinity ? 'SIZE' : `SIZE ${limit}`);
    }
    if (this.#site.tls && !this.#isEncrypted) offer.push('STARTTLS');
    if (this.#site.placement !== 'front') offer.push(`XFORWARD ${XFORWARD_ATTRIBUTES.join(' ')}`);
    return offer;
  }
}
