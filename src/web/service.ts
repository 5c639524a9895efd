// Serves the review page, on a thread of its own.
import { chmodSync } from 'node:fs';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import type { Config } from '../config/schema.ts';
import type { Service, StoreContext } from '../daemon/service.ts';
import { reasonOf } from '../errors.ts';
import type { Address } from '../net/address.ts';
import { isLoopback } from '../net/ip.ts';
import { listen } from '../net/listen.ts';
import { ReviewQueue } from '../review/queue.ts';
import { MINUTE } from '../time.ts';
import { createApp } from './app.ts';
import { noteAddress, secretIn } from './sign-in.ts';

/** Keeps the queue nearly current while no page is open, so that the next visit is quick. */
const REFRESH_EVERY = 5 * MINUTE;

export async function start({ config, store, log }: StoreContext): Promise<Service> {
  const logError = (error: unknown): void => log.error(`the review page: ${reasonOf(error)}`);
  // A full disk must not keep the daemon from starting.
  const prepareSignIn = (current: Config): void => {
    try {
      noteAddress(current);
      secretIn(current.data);
    } catch (error) {
      logError(error);
    }
  };

  const queue = new ReviewQueue(store, config, logError);
  const app = createApp(queue, new URL('./page/', import.meta.url), log);
  const answer = getRequestListener(app.fetch);
  const answering = new Set<Promise<void>>();
  const server = createServer((request, response) => {
    const answered: Promise<void> = answer(request, response).finally(() => answering.delete(answered));
    answering.add(answered);
  });
  const address = config.web.listen as Address;
  await listen(server, address, 'web.listen or --web');
  // A reverse proxy runs as another user. The socket's folder and the secret decide who gets in.
  if ('path' in address) chmodSync(address.path, 0o666);
  else if (!isLoopback(address.host)) {
    log.warn('the review page is served beyond loopback without TLS; see web.url for a reverse proxy');
  }
  prepareSignIn(config);

  const refresh = (): Promise<void> => queue.refresh().catch(logError);
  await refresh();
  const timer = setInterval(refresh, REFRESH_EVERY);

  return {
    reload(next): void {
      queue.config = next;
      prepareSignIn(next);
    },
    async close(): Promise<void> {
      clearInterval(timer);
      // Waits for requests, since a release must finish, but not for a browser's idle connections.
      server.close();
      await Promise.allSettled(answering);
      server.closeAllConnections();
      queue.close();
    },
  };
}
