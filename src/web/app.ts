// Serves the page's files, which hold no mail, and the API behind its guards. No request's URL is logged.
import { readdirSync, readFileSync } from 'node:fs';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { etag } from 'hono/etag';
import { HTTPException } from 'hono/http-exception';
import { getMimeType } from 'hono/utils/mime';
import type { Logger } from 'pino';
import { UserError } from '../errors.ts';
import type { ReviewQueue } from '../review/queue.ts';
import { createApi } from './api.ts';
import { checkHost, checkOrigin, checkSecret, strictHeaders } from './guards.ts';

const LARGEST_BODY = 4 * 2 ** 20;

/** Read once, so that an upgrade on disk cannot pair a new page with the API that is running. */
function servePage(app: Hono, folder: URL): void {
  for (const name of readdirSync(folder)) {
    const content = readFileSync(new URL(name, folder), 'utf8');
    const headers = { 'Content-Type': getMimeType(name) ?? 'text/plain', 'Cache-Control': 'no-cache' };
    app.get(name === 'index.html' ? '/' : `/${name}`, etag(), (c) => c.body(content, 200, headers));
  }
}

export function createApp(queue: ReviewQueue, pageFolder: URL, log: Logger): Hono {
  const app = new Hono();
  app.use(strictHeaders, (c, next) => {
    checkHost(c, queue.config);
    return next();
  });
  servePage(app, pageFolder);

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
