// Access control. The secret travels in a header that the page sets itself, never in a cookie, so a browser
// adds it to no other site's request. The checks on Host and Origin are a second line of defence.
import { hash, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import type { Config } from '../config/schema.ts';
import { secretIn } from './sign-in.ts';

const NONE = ["'none'"];
const SELF = ["'self'"];

export const strictHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    // With no policy allowed, no text can become markup, even by a fault of ours.
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: NONE,
  },
  referrerPolicy: 'no-referrer',
  xFrameOptions: 'DENY',
  // Whether a host name is for HTTPS alone is for the reverse proxy's owner to say.
  strictTransportSecurity: false,
});

/** DNS rebinding needs a name that the attacker holds, so an IP address is always safe. */
export function checkHost(c: Context, { web: { listen, url } }: Config): void {
  const known = [
    'localhost',
    listen && 'host' in listen && listen.host.toLowerCase(),
    url && new URL(url).hostname,
  ];
  const name = URL.parse(`http://${c.req.header('host') ?? ''}`)?.hostname ?? '';
  if (known.includes(name) || isIP(name.replace(/^\[|\]$/g, ''))) return;
  throw new HTTPException(403, { message: 'this host name is not ours; to use it, put it in web.url' });
}

export function checkOrigin(c: Context, { web }: Config): void {
  const site = c.req.header('sec-fetch-site');
  const origin = c.req.header('origin');
  const ours = [c.req.header('host'), URL.parse(web.url ?? '')?.host];
  const isOurs = site ? site === 'same-origin' : !origin || ours.includes(URL.parse(origin)?.host ?? '');
  if (!isOurs) throw new HTTPException(403, { message: 'requests from other sites are refused' });
}

/** The secret is read each time, so that a renewal holds at once. */
export function checkSecret(c: Context, { data }: Config): void {
  const digestOf = (text: string): Buffer => hash('sha256', text, 'buffer');
  const given = /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
  if (given && timingSafeEqual(digestOf(given), digestOf(secretIn(data)))) return;
  // RFC 6750 section 3.
  c.header('WWW-Authenticate', 'Bearer realm="bogogate"');
  throw new HTTPException(401, { message: 'sign in: `bogogate link` prints the link and its secret' });
}
