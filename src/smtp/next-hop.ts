// A lock-step SMTP client: one command, then its reply. Any reply is a result, whatever its code.
// Everything else (no connection, a late reply, nonsense, a reply out of turn) rejects with a `HopFailure`
// and closes the connection for good, without a final dot.
import { connect, type Socket } from 'node:net';
import { reasonOf } from '../errors.ts';
import { type Address, formatAddress } from '../net/address.ts';
import { hangUp } from '../net/connections.ts';
import { LOCAL, plainAddress } from '../net/ip.ts';
import { isBulk, waitTurn } from '../net/turns.ts';
import { formatReply, isPositive, type Reply, ReplyReader } from './reply.ts';
import { DotWriter } from './transparency.ts';

/** Its message is for the log, never for a client. */
export class HopFailure extends Error {}

/** The keywords of an EHLO reply, each with its parameters, all in capitals. */
export type Extensions = Map<string, string[]>;

/** Starts a connection to the next hop, from `source` or from the address that the system chooses. */
export type Dial = (source?: string) => NextHop;

const BATCH_BYTES = 64 * 1024;

// Each read is decoded before the next one starts, so all connections can share one buffer.
const readBuffer = Buffer.allocUnsafe(16 * 1024);

/** RFC 5321 section 4.1.1.1: every line but the first names an extension. */
export function extensionsOf(ehlo: Reply): Extensions {
  const extensions: Extensions = new Map();
  for (const line of ehlo.lines.slice(1)) {
    const [keyword, ...parameters] = line.trim().toUpperCase().split(' ');
    extensions.set(keyword, parameters);
  }
  return extensions;
}

/** Our own EHLO. RFC 5321 section 4.1.4 wants a full domain name or an address, and Postfix may insist. */
export function ownHello(hostname: string): string {
  return `EHLO ${hostname.includes('.') ? hostname : `[${LOCAL}]`}`;
}

export class NextHop {
  readonly #address: Address;
  readonly #socket: Socket;
  readonly #replies = new ReplyReader();
  /** Restarted for each wait. Unlike the socket's own time-out, a reply that trickles in does not extend it. */
  readonly #deadline: NodeJS.Timeout;
  #waiting: { replies: number; resolve(reply: Reply): void; reject(failure: HopFailure): void } | undefined;
  #stage: 'commands' | 'message' | 'final dot' = 'commands';
  #ended: string | undefined;

  /** Starts to connect. Call `greeting` at once. */
  constructor(address: Address, timeoutSeconds: number, localAddress?: string) {
    this.#address = address;
    const onread = { buffer: readBuffer, callback: (length: number) => this.#read(length) };
    this.#socket = connect({ ...address, localAddress, noDelay: true, onread });
    this.#deadline = setTimeout(() => {
      const isOwing = this.#waiting || this.#stage === 'message' || this.#ended;
      if (isOwing) this.#end(`it did not answer within ${timeoutSeconds} s`);
    }, timeoutSeconds * 1000).unref();
    this.#socket.on('error', (error: NodeJS.ErrnoException) => this.#end(error.message || `${error.code}`));
    this.#socket.on('end', () => this.#end('it closed the connection'));
    this.#socket.on('close', () => clearTimeout(this.#deadline));
  }

  get isOpen(): boolean {
    return this.#ended === undefined;
  }

  /** The addresses of the connection; none on a Unix socket. */
  get ends(): { ours?: string; theirs?: string } {
    const { localAddress, remoteAddress } = this.#socket;
    if (!localAddress || !remoteAddress) return {};
    return { ours: plainAddress(localAddress), theirs: plainAddress(remoteAddress) };
  }

  /** `preamble` is a line to send first. */
  greeting(preamble?: string): Promise<Reply> {
    return this.#exchange(preamble ? `${preamble}\r\n` : '');
  }

  insistOnWelcome(greeting: Reply): void {
    if (greeting.code !== 220) throw this.fail(`it greeted with "${formatReply(greeting)}"`);
  }

  /** Waits for the greeting, and says EHLO. A next hop that refuses either offers nothing. */
  async offer(hostname: string): Promise<Extensions> {
    if ((await this.greeting()).code !== 220) return new Map();
    const answer = await this.ask(ownHello(hostname));
    return isPositive(answer) ? extensionsOf(answer) : new Map();
  }

  /** Sends a command, given as Latin-1. */
  ask(command: string): Promise<Reply> {
    if (/[\r\n\0]/.test(command)) this.#end('a command for it holds a line break');
    return this.#exchange(`${command}\r\n`);
  }

  /** Sends a command twice without waiting between. Gives the first refusal, or the last reply. */
  askTwice(command: string): Promise<Reply> {
    return this.#exchange(`${command}\r\n`.repeat(2), 2);
  }

  /** Sends DATA and the message. Gives the reply to the final dot, or the refusal of DATA. */
  async send(message: Iterable<Buffer>): Promise<Reply> {
    const invitation = await this.ask('DATA');
    if (invitation.code >= 400) return invitation;
    if (invitation.code !== 354) throw this.fail(`it answered DATA with "${formatReply(invitation)}"`);
    const writer = new DotWriter();
    let batch = '';
    let sent = 0;
    this.#stage = 'message';
    try {
      for (const chunk of message) {
        if (batch.length >= BATCH_BYTES) {
          sent += batch.length;
          await this.#flush(batch, sent);
          batch = '';
        }
        if (!this.isOpen) break;
        batch += writer.write(chunk);
      }
    } catch (error) {
      throw this.fail(`the message for it could not be read: ${reasonOf(error)}`);
    }
    this.#stage = 'final dot';
    const answer = await this.#exchange(batch + writer.end());
    this.#stage = 'commands';
    // RFC 5321 section 4.3.2: 250 is the only success here.
    if (answer.code === 250 || answer.code >= 400) return answer;
    throw this.fail(`it answered the final dot with "${formatReply(answer)}"`);
  }

  /** Closes the connection, and gives the error to throw. */
  fail(reason: string): HopFailure {
    this.#end(reason);
    return this.#failure();
  }

  /** Fails whatever is under way, unless the next hop may be queueing a message, which a retry would duplicate. */
  interrupt(reason: string): void {
    if (this.#stage !== 'final dot') this.#end(reason);
  }

  /** Says QUIT and, like Postfix, hangs up without waiting for the reply. No other command may be under way. */
  close(): void {
    if (!this.isOpen) return;
    this.#ended = 'we closed the connection';
    this.#deadline.refresh();
    hangUp(this.#socket.unref(), 'QUIT\r\n');
  }

  #exchange(text: string, replies = 1): Promise<Reply> {
    if (!this.isOpen) return Promise.reject(this.#failure());
    return new Promise((resolve, reject) => {
      this.#waiting = { replies, resolve, reject };
      this.#deadline.refresh();
      if (text !== '') this.#socket.write(text, 'latin1');
    });
  }

  /** Waits until the kernel has the bytes and, in big mail, until other mail has had its turn. */
  async #flush(text: string, sent: number): Promise<void> {
    this.#deadline.refresh();
    await new Promise((resolve) => this.#socket.write(text, 'latin1', resolve));
    if (isBulk(sent)) await new Promise<void>((resolve) => waitTurn(text.length, resolve));
  }

  #read(length: number): boolean {
    try {
      for (const reply of this.#replies.read(readBuffer.toString('latin1', 0, length))) {
        const waiting = this.#waiting;
        if (waiting && --waiting.replies > 0 && isPositive(reply)) continue;
        this.#waiting = undefined;
        waiting?.resolve(reply);
        // RFC 5321 section 3.8: 421 ends the session, and may come at any time.
        if (!waiting || reply.code === 421) this.#end(`it said "${formatReply(reply)}"`);
      }
    } catch (error) {
      this.#end(reasonOf(error));
    }
    return true;
  }

  #end(reason: string): void {
    this.#ended ??= reason;
    this.#socket.destroy();
    this.#waiting?.reject(this.#failure());
    this.#waiting = undefined;
  }

  #failure(): HopFailure {
    return new HopFailure(`next hop ${formatAddress(this.#address)}: ${this.#ended}`);
  }
}
