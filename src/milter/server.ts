// The milter's listener. It fails at start-up, with a UserError, or not at all.
import { execFile } from 'node:child_process';
import { chmod } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { promisify } from 'node:util';
import type { Config } from '../config/schema.ts';
import type { ListenerContext, Service } from '../daemon/service.ts';
import { reasonOf, UserError } from '../errors.ts';
import { Connections } from '../net/connections.ts';
import { memberOf, plainAddress } from '../net/ip.ts';
import { listen } from '../net/listen.ts';
import { Connection } from './connection.ts';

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
    const connection = new Connection(socket, transport, filter, log, () => connections.delete(connection));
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
