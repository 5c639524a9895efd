// Where a message's links really lead. Nothing is fetched or resolved, and it never throws.
import { unescape as percentDecoded } from 'node:querystring';
import { parse } from 'tldts';
import type { Example } from './example.ts';
import { type Page, pageOf, type Reference } from './html.ts';
import { LONGEST_NAME, siteOf } from './site.ts';

export interface Link {
  /** As a browser would reach it, so in punycode; or the scheme, such as `javascript:`, where there is none. */
  host: string;
  /** Another site that the link's text names. */
  posesAs?: string;
}

const WRITTEN_URL = /\b(?:https?:\/\/|www\.)[^\s<>"')\]]+/gi;
const WEB_ADDRESS =
  /^\s*(?:https?:\/\/|(?=www\.))(?:[^\s/\\?#]{0,300}@)?([\p{L}\w.%-]{1,200})([^\s"'<>]{0,40})/iu;
const HARMLESS_SCHEMES = new Set(['mailto:', 'tel:', 'cid:']);
const WRITTEN_HOST = /^[\0- ]*(?:https?|wss?|ftp|file):[/\\]*(?:[^/\\?#]*@)?([^/\\?#]*)/i;

/** The addresses in a page's tags, and then those written out in its text. */
export function referencesIn({ references, unlinked }: Page): Reference[] {
  const written = unlinked.match(WRITTEN_URL) ?? [];
  return references.concat(written.map((target) => ({ target, text: '', isImage: false })));
}

/** Whether the host is too long for the DNS by its non-ASCII characters alone. Those that browsers drop do not count. */
function isOverlong(address: string): boolean {
  if (address.length <= LONGEST_NAME) return false;
  const host = percentDecoded(WRITTEN_HOST.exec(address.replace(/[\t\n\r]/g, ''))?.[1] ?? '');
  return [...host.normalize('NFKC').replace(/[\p{ASCII}\p{DI}]/gu, '')].length > LONGEST_NAME;
}

export function hostOf(target: string): string | undefined {
  const address = target.trim().replace(/^(?=www\.)|^(?:\/\/)/i, 'http://');
  // Punycode takes quadratic time in the length of a host name.
  const url = isOverlong(address) ? null : URL.parse(address);
  if (!url || HARMLESS_SCHEMES.has(url.protocol)) return undefined;
  return url.hostname.replace(/[.,;!]{1,5}$/, '') || url.protocol;
}

/** A web address's host and the start of its path, as they are written. Far quicker than `hostOf`. */
export function webAddressOf(target: string): { host: string; path: string } | undefined {
  const found = WEB_ADDRESS.exec(target);
  return found ? { host: found[1], path: found[2] } : undefined;
}

/** The host that a link's text names, if that is on another site than the link leads to. */
export function posesAs(host: string, text: string): string | undefined {
  if (!text.includes('.')) return undefined;
  const { hostname, isIcann } = parse(text.trim());
  return hostname && isIcann && hostname.includes('.') && siteOf(hostname) !== siteOf(host)
    ? hostname
    : undefined;
}

function linkTo(host: string, text: string): Link {
  const named = posesAs(host, text);
  return named ? { host, posesAs: named } : { host };
}

/** Each host that a reader can be led to, once. Those that pose as another come first. */
export function linksOf(example: Example): Link[] {
  const byHost = new Map<string, Link>();
  for (const part of example.parts) {
    for (const { target, text, isImage } of referencesIn(pageOf(part))) {
      const host = isImage ? undefined : hostOf(target);
      if (host && !byHost.get(host)?.posesAs) byHost.set(host, linkTo(host, text));
    }
  }
  return [...byHost.values()].sort((a, b) => Number(!a.posesAs) - Number(!b.posesAs));
}
