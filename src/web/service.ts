// Serves the review page, on a thread of its own: its files, which hold no mail, and the API behind its
// guards. No request's URL is logged.
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { etag } from 'hono/etag';
import { HTTPException } from 'hono/http-exception';
import { getMimeType } from 'hono/utils/mime';
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import type { Service, StoreContext } from '../daemon/service.ts';
import { reasonOf, UserError } from '../errors.ts';
import type { Address } from '../net/address.ts';
import { isLoopback } from '../net/ip.ts';
import { listen } from '../net/listen.ts';
import { ReviewQueue } from '../review/queue.ts';
import { MINUTE } from '../time.ts';
import { createApi } from './api.ts';
import { checkHost, checkOrigin, checkSecret, strictHeaders } from './guards.ts';
import { noteAddress, secretIn } from './sign-in.ts';

/** Keeps the queue nearly current while no page is open, so that the next visit is quick. */
const REFRESH_EVERY = 5 * MINUTE;
const LARGEST_BODY = 4 * 2 ** 20;

/** Read once, so that an upgrade on disk cannot pair a new page with the API that is running. */
function servePage(app: Hono): void {
  const folder = new URL('./page/', import.meta.url);
  for (const name of readdirSync(folder)) {
    const content = readFileSync(new URL(name, folder), 'utf8');
    const headers = { 'Content-Type': getMimeType(name) ?? 'text/plain', 'Cache-Control': 'no-cache' };
    app.get(name === 'index.html' ? '/' : `/${name}`, etag(), (c) => c.body(content, 200, headers));
  }
}

function createApp(queue: ReviewQueue, log: Logger): Hono {
  const app = new Hono();
  app.use(strictHeaders, (c, next) => {
    checkHost(c, queue.config);
    return next();
  });
  servePage(app);

  app.use('/api/*', (c, next) => {
    checkOrigin(c, queue.config);
    checkSecret(c, queue.config);
    c.header('Cache-Control', 'no-store');
    return bodyLimit({ maxSize: LARGEST_BODY })(c, next);
  });
  app.route('/api', createApi(queue, log));

  app.notFound((c) => c.json({ error: 'no such route' }, 404));
  app.onError((error, c) => {
    if (error instanceof HTTPException)
      return c.json({ error: error.message || 'the request is too large' }, error.status);
    if (error instanceof UserError) return c.json({ error: error.message }, 409);
    log.error({ err: error }, 'the review page failed');
    return c.json({ error: "it failed; the daemon's log says why" }, 500);
  });
  return app;
}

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
  const answer = getRequestListener(createApp(queue, log).fetch);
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
