// One client's side of the conversation with the next hop. It connects at `open`, or when there is something
// to say. If the next hop hangs up between messages, or while a slow client sends one, it connects again,
// introduces the client again, and repeats what had been accepted. Fails with a `HopFailure`.
import { introduce } from './introduction.ts';
import { type Extensions, extensionsOf, HopFailure, NextHop } from './next-hop.ts';
import { formatReply, isPositive, type Reply } from './reply.ts';
import type { Site } from './site.ts';
import { type Client, ClientRefused, talkOutOfTurn } from './xclient.ts';
import { type Forwarded, xforwardCommands } from './xforward.ts';

const STOPPING = 'the daemon is stopping';

export class Relay {
  /** Set once the client has not waited for a reply. Each connection to the next hop is then told so. */
  isOutOfTurn = false;
  /** What the next hop offered to the last `hello`. */
  extensions: Extensions = new Map();
  readonly #client: Client;
  readonly #site: Site;
  #hop: NextHop | undefined;
  /** The last connection that was started, which may not be introduced yet. */
  #latest: NextHop | undefined;
  #toldOutOfTurn: NextHop | undefined;
  /** Why `open` failed, until a command needs the next hop. */
  #openFailure: unknown;
  #isInterrupted = false;
  #hello = '';
  #forwarded: Forwarded = new Map();
  /** The MAIL and RCPT commands that the next hop accepted for this message. */
  #envelope: string[] = [];
  #needsReset = false;

  constructor(client: Client, site: Site) {
    this.#client = client;
    this.#site = site;
  }

  /** Connects before the client is greeted. It rejects only where the next hop refuses that client. */
  async open(): Promise<void> {
    try {
      await this.#connect();
    } catch (error) {
      if (error instanceof ClientRefused) throw error;
      this.#openFailure = error;
    }
  }

  async hello(line: string): Promise<Reply> {
    const hop = this.#hop?.isOpen ? this.#hop : await this.#connect();
    await this.#tellOutOfTurn(hop);
    const answer = await hop.ask(line);
    this.#hello = line;
    this.extensions = extensionsOf(answer);
    return answer;
  }

  async mail(line: string, forwarded: Forwarded): Promise<Reply> {
    const hop = this.#hop?.isOpen ? this.#hop : await this.#reconnect();
    await this.#tellOutOfTurn(hop);
    if (this.#needsReset) await this.#insist(hop, 'RSET');
    this.#needsReset = true;
    this.#forwarded = forwarded;
    this.#envelope = [line];
    await this.#forward(hop);
    return hop.ask(line);
  }

  /** Never reconnects: Postfix hangs up on a client that guesses at recipients, and that must hold. */
  async recipient(line: string): Promise<Reply> {
    if (!this.#hop) throw new HopFailure('no transaction is open at the next hop');
    await this.#tellOutOfTurn(this.#hop);
    const answer = await this.#hop.ask(line);
    if (isPositive(answer)) this.#envelope.push(line);
    return answer;
  }

  async send(message: Iterable<Buffer>): Promise<Reply> {
    const hop = this.#hop?.isOpen ? this.#hop : await this.#resume();
    await this.#tellOutOfTurn(hop);
    const answer = await hop.send(message);
    this.#needsReset = !isPositive(answer);
    return answer;
  }

  /** Fails the step that is under way, and any later one, unless the next hop has a whole message. */
  interrupt(): void {
    this.#isInterrupted = true;
    this.#latest?.interrupt(STOPPING);
  }

  close(): void {
    this.#hop?.close();
  }

  #dial(source?: string): NextHop {
    if (this.#isInterrupted) throw new HopFailure(STOPPING);
    this.#latest = new NextHop(this.#site.upstream, this.#site.upstream_timeout_seconds, source);
    return this.#latest;
  }

  async #connect(): Promise<NextHop> {
    if (this.#openFailure) throw this.#openFailure;
    // No command of the client's can reach a connection until this has succeeded.
    this.#hop = await introduce((source) => this.#dial(source), this.#client, this.#site);
    this.#needsReset = false;
    return this.#hop;
  }

  async #tellOutOfTurn(hop: NextHop): Promise<void> {
    if (!this.isOutOfTurn || this.#toldOutOfTurn === hop) return;
    this.#toldOutOfTurn = hop;
    await talkOutOfTurn(hop);
  }

  async #reconnect(): Promise<NextHop> {
    const hop = await this.#connect();
    this.extensions = extensionsOf(await this.#insist(hop, this.#hello));
    return hop;
  }

  /** The client was told that each recipient is accepted, so the message goes to all of them or none. */
  async #resume(): Promise<NextHop> {
    const hop = await this.#reconnect();
    await this.#forward(hop);
    for (const line of this.#envelope) await this.#insist(hop, line);
    return hop;
  }

  /** XFORWARD serves the next hop's log alone, so a refusal does not stop the mail. */
  async #forward(hop: NextHop): Promise<void> {
    const offered = this.extensions.get('XFORWARD') ?? [];
    for (const command of xforwardCommands(this.#forwarded, offered)) await hop.ask(command);
  }

  /** For a command that the client is not waiting on, and whose refusal is therefore our failure. */
  async #insist(hop: NextHop, command: string): Promise<Reply> {
    const answer = await hop.ask(command);
    if (!isPositive(answer)) throw hop.fail(`it answered our "${command}" with "${formatReply(answer)}"`);
    return answer;
  }
}
