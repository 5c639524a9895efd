// The milter's listener, and its sockets. It fails at start-up, with a UserError, or not at all.
import { execFile } from 'node:child_process';
import { chmod } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { promisify } from 'node:util';
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import type { ListenerContext, Service } from '../daemon/service.ts';
import { reasonOf, UserError } from '../errors.ts';
import { type Connection, Connections } from '../net/connections.ts';
import { memberOf, plainAddress } from '../net/ip.ts';
import { listen } from '../net/listen.ts';
import { isBulk, waitTurn } from '../net/turns.ts';
import { type Frame, FrameReader } from './frames.ts';
import { Session } from './session.ts';

async function setSocketAccess(path: string, settings: Config['milter']): Promise<void> {
  await chmod(path, settings.socket_mode);
  if (settings.socket_owner === undefined) return;
  try {
    // Node cannot look up a name in the user database.
    await promisify(execFile)('chown', ['--', settings.socket_owner, path]);
  } catch (error) {
    const reason = (error as { stderr?: string }).stderr?.trim() || reasonOf(error);
    throw new UserError(
      `cannot give ${path} to "${settings.socket_owner}" (milter.socket_owner): ${reason}. ` +
        'Name the user that the daemon runs as, and a group that it is a member of.',
    );
  }
}

/**
 * Feeds a socket's frames to its session. Whatever goes wrong, the socket is dropped without a last reply, so
 * Postfix takes its default action. `onEnd` is called once the socket and its last task are closed.
 */
function serve(socket: Socket, session: Session, log: Logger, onEnd: () => void): Connection {
  const reader = new FrameReader();
  /** Frames that are not handled yet, in reverse order. */
  let waiting: Frame[] = [];
  let decision: Promise<void> | undefined;
  let isDraining = false;

  function drop(cause: unknown): void {
    log.warn({ peer: socket.remoteAddress, reason: reasonOf(cause) }, 'dropped a milter connection');
    socket.destroy();
  }

  /** Does all that can be done until more bytes or a decision come. */
  function proceed(): void {
    try {
      while (!decision && !socket.destroyed && waiting.length > 0) {
        decision = session.receive(waiting.pop() as Frame);
        decision?.catch(drop).then(() => {
          decision = undefined;
          proceed();
        });
      }
    } catch (error) {
      drop(error);
    }
    if (decision) return;
    if (socket.destroyed) {
      session.close();
      onEnd();
    } else if (socket.writableNeedDrain) drop('the peer does not read its replies');
    else if (isDraining && !session.busy) socket.destroySoon();
    else if (socket.isPaused()) socket.resume();
  }

  socket.on('data', (chunk: Buffer) => {
    try {
      waiting = reader.read(chunk).reverse().concat(waiting);
    } catch (error) {
      drop(error);
    }
    // An MTA waits for each reply. One that does not is made to wait, so that it cannot fill memory.
    if (decision) socket.pause();
    else if (isBulk(session.messageBytes)) {
      socket.pause();
      waitTurn(chunk.length, proceed);
    } else proceed();
  });
  socket.on('timeout', () => drop('it was silent for longer than milter.idle_seconds'));
  // A reset is followed by 'close', which does the cleaning up.
  socket.on('error', () => {});
  socket.on('close', proceed);

  return {
    drain(): void {
      isDraining = true;
      proceed();
    },
    cutOff(): void {
      if (!decision) drop('its message did not arrive within milter.shutdown_seconds');
    },
  };
}

export async function startMilter({ config, filter, log }: ListenerContext): Promise<Service> {
  const address = config.milter.listen;
  if (!address) throw new UserError('the milter has no address: set milter.listen, or give --milter');
  const transport = 'path' in address ? 'unix' : 'tcp';
  const connections = new Connections();
  let settings = config.milter;
  let isPeer = memberOf(settings.peers);

  function objection(socket: Socket): string | undefined {
    if (connections.size >= settings.max_connections) return 'milter.max_connections is reached';
    if (transport === 'unix' || isPeer(plainAddress(socket.remoteAddress ?? '0.0.0.0'))) return undefined;
    return 'it is not in milter.peers';
  }

  const server = createServer({ noDelay: true }, (socket) => {
    const reason = objection(socket);
    if (reason) {
      log.warn({ peer: socket.remoteAddress, reason }, 'refused a milter connection');
      socket.destroy();
      return;
    }
    socket.setTimeout(settings.idle_seconds * 1000);
    const session = new Session(socket, transport, filter);
    const connection = serve(socket, session, log, () => connections.delete(connection));
    connections.add(connection);
  });

  await listen(server, address, 'milter.listen');
  server.on('error', (error) => log.error({ reason: reasonOf(error) }, 'cannot accept a milter connection'));
  if ('path' in address) {
    await setSocketAccess(address.path, settings).catch((error) => {
      server.close();
      throw error;
    });
  }

  return {
    reload(next): void {
      settings = next.milter;
      isPeer = memberOf(settings.peers);
    },
    async close() {
      server.close();
      await connections.close(settings.shutdown_seconds);
    },
  };
}
