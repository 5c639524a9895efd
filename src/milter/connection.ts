// Joins one socket to a Session and the filter. Whatever goes wrong, the socket is dropped without a
// last reply, so Postfix takes its default action, and the open task is closed.
import type { Socket } from 'node:net';
import type { Logger } from 'pino';
import { reasonOf } from '../errors.ts';
import { type Filter, type Instruction, type LiveTask, Refusal, refusalFor } from '../filter/listener.ts';
import type { Envelope } from '../filter/task.ts';
import { isBulk, waitTurn } from '../net/turns.ts';
import { type Frame, FrameReader } from './frames.ts';
import type { Transport } from './negotiation.ts';
import { Session, type SessionEvents } from './session.ts';

export class Connection implements SessionEvents {
  readonly #socket: Socket;
  readonly #filter: Filter;
  readonly #log: Logger;
  readonly #onEnd: () => void;
  readonly #session: Session;
  readonly #reader = new FrameReader();
  /** Frames that are not handled yet, in reverse order. */
  #waiting: Frame[] = [];
  #task: LiveTask | undefined;
  #messageBytes = 0;
  #deciding = false;
  #draining = false;

  /** `onEnd` is called once the socket and its last task are closed. */
  constructor(socket: Socket, transport: Transport, filter: Filter, log: Logger, onEnd: () => void) {
    this.#socket = socket;
    this.#filter = filter;
    this.#log = log;
    this.#onEnd = onEnd;
    this.#session = new Session(this, transport);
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

  reply(bytes: Buffer): void {
    this.#socket.write(bytes);
  }

  begin(envelope: Envelope): void {
    this.#task = this.#filter.open(envelope, 'milter');
  }

  content(bytes: Buffer): void {
    if (!this.#task) return;
    this.#messageBytes += bytes.length;
    this.#task.write(bytes);
  }

  end(): void {
    this.#deciding = true;
    this.#task?.decide().then(
      (instruction) => this.#conclude(instruction),
      (error) => this.#conclude(refusalFor(error)),
    );
  }

  abort(): void {
    this.#closeTask(false, 'aborted by the MTA');
  }

  quit(): void {
    this.#socket.destroy();
  }

  #receive(chunk: Buffer): void {
    try {
      this.#waiting = this.#reader.read(chunk).reverse().concat(this.#waiting);
    } catch (error) {
      this.#drop(reasonOf(error));
    }
    // An MTA waits for each reply. One that does not is made to wait, so that it cannot fill memory.
    if (this.#deciding) this.#socket.pause();
    else if (isBulk(this.#messageBytes)) {
      this.#socket.pause();
      waitTurn(chunk.length, () => this.#proceed());
    } else this.#proceed();
  }

  /** Does all that can be done until more bytes or a decision come. */
  #proceed(): void {
    const socket = this.#socket;
    try {
      while (!this.#deciding && !socket.destroyed && this.#waiting.length > 0) {
        this.#session.receive(this.#waiting.pop() as Frame);
      }
    } catch (error) {
      this.#drop(reasonOf(error));
    }
    if (this.#deciding) return;
    if (socket.destroyed) {
      this.#closeTask(false, 'the connection was lost');
      this.#onEnd();
    } else if (socket.writableNeedDrain) this.#drop('the peer does not read its replies');
    else if (this.#draining && !this.#session.busy) socket.destroySoon();
    else if (socket.isPaused()) socket.resume();
  }

  #conclude(result: Instruction | Refusal): void {
    const canReply = this.#socket.writable;
    if (canReply) this.#session.conclude(result);
    if (result instanceof Refusal) this.#closeTask(false, `${result.code} ${result.message}`, result.detail);
    else if (result.action === 'quarantine') this.#closeTask(true, 'discard');
    else if (canReply) this.#closeTask(true, 'continue');
    this.#deciding = false;
    this.#proceed();
  }

  #closeTask(accepted: boolean, reply: string, detail?: string): void {
    this.#task?.close({ accepted, reply, detail, queueId: this.#session.queueId });
    this.#task = undefined;
    this.#messageBytes = 0;
  }

  #drop(reason: string): void {
    this.#log.warn({ peer: this.#socket.remoteAddress, reason }, 'dropped a milter connection');
    this.#socket.destroy();
  }
}
