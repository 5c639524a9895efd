// Our overrides of smtp-server, which is pinned because they use its private members. The library splits
// commands, paces pipelining, does STARTTLS, times idle clients out, and answers NOOP, HELP and VRFY.
// Its own handling of the envelope and the message would refuse or change good mail, so those commands go
// to our `Session` as they came. Whatever fails there, the client gets 421, unless the next hop refused it.
import type { Socket } from 'node:net';
import type { Logger } from 'pino';
import type { SMTPServer } from 'smtp-server';
import { SMTPConnection } from 'smtp-server/lib/smtp-connection.js';
import type { SMTPStream } from 'smtp-server/lib/smtp-stream.js';
import { reasonOf } from '../errors.ts';
import { hangUp } from '../net/connections.ts';
import { isBulk, waitTurn } from '../net/turns.ts';
import { CommandStream } from './command-stream.ts';
import { hasControlCharacter, verbOf } from './commands.ts';
import { encodeReply, type Reply, reply } from './reply.ts';
import type { Session } from './session.ts';
import { DotReader } from './transparency.ts';
import { ClientRefused } from './xclient.ts';

type Step = (session: Session, line: string) => Reply | Promise<Reply>;

const OUR_COMMANDS = new Map<string, Step>([
  ['EHLO', (session, line) => session.hello(line)],
  ['HELO', (session, line) => session.hello(line)],
  ['XFORWARD', (session, line) => session.xforward(line)],
  ['MAIL', (session, line) => session.mail(line)],
  ['RCPT', (session, line) => session.recipient(line)],
  ['DATA', (session) => session.data()],
  ['RSET', (session) => session.reset()],
]);

/** All others are unknown: AUTH, XCLIENT, and the library's joke commands. */
const LIBRARY_COMMANDS = new Set(['NOOP', 'HELP', 'VRFY', 'QUIT', 'STARTTLS']);

/** A long pipeline of commands that need no next hop must not keep other clients waiting. */
const STEPS_A_TURN = 16;

const SHUTTING_DOWN = reply(421, '4.3.2 Shutting down, try again later');

export interface ConnectionParts {
  library: SMTPServer;
  session: Session;
  log: Logger;
  /** Called once, when the socket is closed and no mail of it is in flight. */
  onEnd(): void;
}

export class Connection extends SMTPConnection {
  readonly #parts: ConnectionParts;
  #reader = new DotReader();
  #messageBytes = 0;
  #steps = 0;
  #isBusy = false;
  /** The client may send nothing until it has the next reply, the first of which is the greeting. */
  #mustWait = true;
  /** At shutdown: `drain` or `cutOff`, to be tried again after each reply. */
  #stop: (() => void) | undefined;

  constructor(socket: Socket, parts: ConnectionParts) {
    // An id spares the library from making a random one.
    super(parts.library, socket, { id: 'smtp' });
    this.#parts = parts;
    // A reset by the client needs no log line, and 'close' follows.
    this.on('error', () => {});
  }

  /** The library would wait 100 ms, look the client up, and turn an early talker away itself. */
  override init(): void {
    this._setListeners(() => {
      this._ready = true;
      this._socket.pause();
      this.#run(
        () => this.#parts.session.greeting(),
        () => this._socket.resume(),
      );
    });
  }

  drain(): void {
    this.#stop = this.drain;
    if (!this.#isBusy && !this.#parts.session.isInTransaction) this.#reply(SHUTTING_DOWN);
  }

  /** Never closes while a reply is owed: the next hop may be taking the message. */
  cutOff(): void {
    this.#stop = this.cutOff;
    if (this.#isBusy) this.#parts.session.interrupt();
    else this.#reply(SHUTTING_DOWN);
  }

  /** Only the library's own replies come through here, and each is one line. */
  override send(code: number, text?: string | string[] | null, context?: string | false): void {
    const line = `${this._getEnhancedStatusCode(code, context)} ${text}`.trim();
    this.#reply(code >= 500 ? this.#parts.session.refuse(code, line) : reply(code, line));
  }

  override upgrade(callback: () => void): void {
    this.#parts.session.startTls();
    // Half-open, a client that left during the handshake would go unnoticed until the idle time-out.
    this._socket.allowHalfOpen = false;
    super.upgrade(callback);
  }

  override _getHandler(verb: string): ReturnType<SMTPConnection['_getHandler']> {
    return LIBRARY_COMMANDS.has(verb) ? super._getHandler(verb) : undefined;
  }

  /** RFC 5321 section 4.1.1.10: nothing follows, so we need not wait for the client's end as the library does. */
  override handler_QUIT(): void {
    hangUp(this._socket, encodeReply(reply(221, '2.0.0 Bye')));
  }

  /** Runs in the library's constructor, before our fields exist, and again after STARTTLS. */
  override _createParser(): SMTPStream {
    const parser = new CommandStream(this._server.options.maxCommandLength, (command, next) =>
      this.#readCommand(command, next),
    );
    // The library's reader takes a turn of the event loop for every stuffed dot.
    parser._feedDataStream = (chunk, next) => this.#readMessage(parser, chunk, next);
    // A client that has stopped sending has had all its replies by now. Half a command is not run.
    parser._flushData = () => this.close();
    parser.on('error', () => {
      // RFC 5321 section 4.5.3.1.9.
      this.#reply(this.#parts.session.refuse(500, '5.5.2 Line too long'));
      this.close();
    });
    return parser;
  }

  override _onClose(): void {
    const wasClosed = this._closed;
    super._onClose();
    if (!wasClosed && !this.#isBusy) this.#end();
  }

  #readCommand(command: Buffer, next: () => void): void {
    const { session } = this.#parts;
    const line = command.toString('latin1');
    const verb = verbOf(line);
    const step = OUR_COMMANDS.get(verb);
    this.#mustWait = session.mustWaitAfter(verb);
    if (!step) this._onCommand(command, next);
    else if (!hasControlCharacter(line)) this.#run(() => step(session, line), next);
    else this.#run(() => session.refuse(501, '5.5.2 Control character in command'), next);
  }

  #readMessage(parser: SMTPStream, chunk: Buffer, next: (error?: Error | null) => void): void {
    const { session } = this.#parts;
    const { content, rest } = this.#reader.read(chunk);
    session.write(content);
    if (!rest) {
      this.#messageBytes += chunk.length;
      if (isBulk(this.#messageBytes)) waitTurn(chunk.length, next);
      else next();
      return;
    }
    parser._dataMode = false;
    this.#run(
      () => session.finalDot(),
      () => parser._write(rest, 'buffer', next),
    );
  }

  /** Runs a step to its end even if the client leaves meanwhile: after the final dot, the mail is ours. */
  async #run(step: () => Reply | Promise<Reply>, next: () => void): Promise<void> {
    // `_handlerPending` stops the library from timing the client out while it waits for us.
    this.#isBusy = this._handlerPending = true;
    let answer: Reply;
    let isRefused = false;
    try {
      answer = await step();
    } catch (error) {
      answer = this.#answerTo(error);
      isRefused = true;
    }
    this.#isBusy = this._handlerPending = false;
    if (this._closed) return this.#end();
    if (answer.code === 354 && this._parser) {
      this.#reader = new DotReader();
      this.#messageBytes = 0;
      this._parser._dataMode = true;
    }
    this.#reply(answer);
    if (isRefused) this.close();
    this.#stop?.();
    if (++this.#steps % STEPS_A_TURN === 0) setImmediate(() => this._whenWritable(next));
    else this._whenWritable(next);
  }

  #answerTo(error: unknown): Reply {
    const { log } = this.#parts;
    const client = this.remoteAddress;
    if (error instanceof ClientRefused) {
      log.info({ client, reason: error.message }, 'client refused by the next hop');
      return error.reply;
    }
    log.error({ client, reason: reasonOf(error) }, 'client deferred');
    return reply(421, '4.4.1 The mail server is not available, try again later');
  }

  /** The library would add a second enhanced code, and say nothing to a client that has closed its side. */
  #reply(answer: Reply): void {
    const hasMore = (): boolean => this._socket.readableLength > 0 || (this._parser as CommandStream).hasMore;
    if (this.#mustWait && this._parser && hasMore()) this.#parts.session.noteOutOfTurn();
    this.#mustWait = false;
    if (this._socket.writable && !this._upgrading) this._socket.write(encodeReply(answer));
    if (answer.code === 421) this.close();
  }

  #end(): void {
    this.#parts.session.close();
    this.#parts.onEnd();
  }
}
