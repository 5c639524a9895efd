import type { Socket } from 'node:net';

/** Says `lastWords`, and closes as soon as the kernel has them, without waiting for the peer. */
export function hangUp(socket: Socket, lastWords: string | Buffer): void {
  socket.write(lastWords);
  if (socket.writableLength === 0) socket.destroy();
  else socket.destroySoon();
}
