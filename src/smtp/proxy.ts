// The SMTP proxy's listener: it admits clients, and gives each a session. The proxy has no queue of its
// own, and starts whether or not the next hop is up. Wrong settings are a `UserError`.
import { createServer, type Socket } from 'node:net';
import type { ListenerContext, Service } from '../daemon/service.ts';
import { reasonOf, UserError } from '../errors.ts';
import { Connections, hangUp } from '../net/connections.ts';
import { LOCAL, plainAddress, subscriberOf } from '../net/ip.ts';
import { listen } from '../net/listen.ts';
import { Connection } from './connection.ts';
import { Session } from './session.ts';
import { siteOf } from './site.ts';
import type { Client } from './xclient.ts';

/** Gives undefined for a client that has gone already. */
function tcpClient({ remoteAddress, remotePort, localAddress, localPort }: Socket): Client | undefined {
  if (!remoteAddress || !localAddress) return undefined;
  return {
    address: plainAddress(remoteAddress),
    port: remotePort ?? 0,
    serverAddress: plainAddress(localAddress),
    serverPort: localPort ?? 0,
  };
}

export async function startProxy({ config, filter, log }: ListenerContext): Promise<Service> {
  const address = config.smtp.listen;
  if (!address) throw new UserError('the proxy needs an address: give --smtp, or set smtp.listen');
  let site = siteOf(config);
  const isOnSocket = 'path' in address;
  const connections = new Connections();
  const openBySubscriber = new Map<string, number>();

  function count(subscriber: string, change: number): void {
    const open = (openBySubscriber.get(subscriber) ?? 0) + change;
    if (open > 0) openBySubscriber.set(subscriber, open);
    else openBySubscriber.delete(subscriber);
  }

  /** Why a client is turned away: `text` for the client, `reason` for the log. */
  function objectionTo(client: Client, subscriber: string): { text: string; reason: string } | undefined {
    if (site.placement !== 'front' && !isOnSocket && !site.isPeer(client.address)) {
      return { text: '4.7.0 Access denied', reason: 'it is not listed in smtp.peers' };
    }
    if (connections.size >= site.max_connections) {
      return {
        text: '4.3.2 Too many connections, try again later',
        reason: 'smtp.max_connections is reached',
      };
    }
    const isGreedy = (openBySubscriber.get(subscriber) ?? 0) >= site.max_connections_per_client;
    if (isGreedy && !site.isPeer(client.address)) {
      return {
        text: '4.7.0 Too many connections from your address, try again later',
        reason: 'smtp.max_connections_per_client is reached',
      };
    }
    return undefined;
  }

  function admit(socket: Socket, client: Client): void {
    const subscriber = subscriberOf(client.address);
    const objection = objectionTo(client, subscriber);
    if (objection) {
      log.warn({ client: client.address, reason: objection.reason }, 'client turned away');
      socket.on('error', () => {});
      hangUp(socket, `421 ${objection.text}\r\n`);
      return;
    }
    const onEnd = (): void => {
      connections.delete(connection);
      count(subscriber, -1);
    };
    const session = new Session(client, site, filter);
    const connection = new Connection(socket, { library: site.library, session, log, onEnd });
    connections.add(connection);
    count(subscriber, 1);
    connection.init();
  }

  // Half-open, so that a client that has closed its side still gets its replies.
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const client = isOnSocket
      ? { address: LOCAL, port: 0, serverAddress: LOCAL, serverPort: 0 }
      : tcpClient(socket);
    if (client) admit(socket, client);
    else socket.destroy();
  });
  await listen(server, address, 'smtp.listen');
  server.on('error', (error) => log.error({ reason: reasonOf(error) }, 'cannot accept an SMTP client'));

  return {
    reload(next) {
      site = siteOf(next);
    },
    async close() {
      server.close();
      await connections.close(site.shutdown_seconds);
    },
  };
}
