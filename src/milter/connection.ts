// Feeds one socket's frames to a Session. Whatever goes wrong, the socket is dropped without a
// last reply, so Postfix takes its default action, and the open task is closed.
import type { Socket } from 'node:net';
import type { Logger } from 'pino';
import { reasonOf } from '../errors.ts';
import type { Filter } from '../filter/listener.ts';
import { isBulk, waitTurn } from '../net/turns.ts';
import { type Frame, FrameReader } from './frames.ts';
import type { Transport } from './negotiation.ts';
import { Session } from './session.ts';

export class Connection {
  readonly #socket: Socket;
  readonly #log: Logger;
  readonly #onEnd: () => void;
  readonly #session: Session;
  readonly #reader = new FrameReader();
  /** Frames that are not handled yet, in reverse order. */
  #waiting: Frame[] = [];
  #deciding = false;
  #draining = false;

  /** `onEnd` is called once the socket and its last task are closed. */
  constructor(socket: Socket, transport: Transport, filter: Filter, log: Logger, onEnd: () => void) {
    this.#socket = socket;
    this.#log = log;
    this.#onEnd = onEnd;
    this.#session = new Session(socket, transport, filter);
    socket.on('data', (chunk: Buffer) => this.#receive(chunk));
    socket.on('timeout', () => this.#drop('it was silent for longer than milter.idle_seconds'));
    // A reset is followed by 'close', which does the cleaning up.
    socket.on('error', () => {});
    socket.on('close', () => this.#proceed());
  }

  drain(): void {
    this.#draining = true;
    this.#proceed();
  }

  cutOff(): void {
    if (!this.#deciding) this.#drop('its message did not arrive within milter.shutdown_seconds');
  }

  #receive(chunk: Buffer): void {
    try {
      this.#waiting = this.#reader.read(chunk).reverse().concat(this.#waiting);
    } catch (error) {
      this.#drop(reasonOf(error));
    }
    // An MTA waits for each reply. One that does not is made to wait, so that it cannot fill memory.
    if (this.#deciding) this.#socket.pause();
    else if (isBulk(this.#session.messageBytes)) {
      this.#socket.pause();
      waitTurn(chunk.length, () => this.#proceed());
    } else this.#proceed();
  }

  /** Does all that can be done until more bytes or a decision come. */
  #proceed(): void {
    const socket = this.#socket;
    try {
      while (!this.#deciding && !socket.destroyed && this.#waiting.length > 0) {
        const decision = this.#session.receive(this.#waiting.pop() as Frame);
        if (decision) this.#waitFor(decision);
      }
    } catch (error) {
      this.#drop(reasonOf(error));
    }
    if (this.#deciding) return;
    if (socket.destroyed) {
      this.#session.close();
      this.#onEnd();
    } else if (socket.writableNeedDrain) this.#drop('the peer does not read its replies');
    else if (this.#draining && !this.#session.busy) socket.destroySoon();
    else if (socket.isPaused()) socket.resume();
  }

  async #waitFor(decision: Promise<void>): Promise<void> {
    this.#deciding = true;
    await decision.catch((error) => this.#drop(reasonOf(error)));
    this.#deciding = false;
    this.#proceed();
  }

  #drop(reason: string): void {
    this.#log.warn({ peer: this.#socket.remoteAddress, reason }, 'dropped a milter connection');
    this.#socket.destroy();
  }
}
