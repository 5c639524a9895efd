// Ends connections in good order: one by itself, or all of a listener's at shutdown.
import type { Socket } from 'node:net';

export interface Connection {
  /** Ends the connection as soon as it has no message in flight. */
  drain(): void;
  /** Gives up on a message that is still arriving. One that may be delivered already gets its reply. */
  cutOff(): void;
}

/** Delete a connection once its socket is closed and its last task is too. */
export class Connections extends Set<Connection> {
  #onEmpty: (() => void) | undefined;

  override delete(connection: Connection): boolean {
    const wasOpen = super.delete(connection);
    if (this.size === 0) this.#onEmpty?.();
    return wasOpen;
  }

  /** Resolves once all have ended. Messages in flight get `seconds` to arrive. */
  async close(seconds: number): Promise<void> {
    if (this.size === 0) return;
    const deadline = setTimeout(() => {
      for (const connection of this) connection.cutOff();
    }, seconds * 1000);
    await new Promise<void>((resolve) => {
      this.#onEmpty = resolve;
      for (const connection of this) connection.drain();
    });
    clearTimeout(deadline);
  }
}

/** Says `lastWords`, and closes as soon as the kernel has them, without waiting for the peer. */
export function hangUp(socket: Socket, lastWords: string | Buffer): void {
  socket.write(lastWords);
  if (socket.writableLength === 0) socket.destroy();
  else socket.destroySoon();
}
