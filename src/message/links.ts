// Where a message's links really lead. Nothing is fetched or resolved, and it never throws.
import { Parser } from 'htmlparser2';
import { getDomain, parse } from 'tldts';
import type { Example } from './example.ts';

export interface Link {
  /** As a browser would reach it, so in punycode; or the scheme, such as `javascript:`, where there is none. */
  host: string;
  /** Another site that the link's text names. */
  posesAs?: string;
}

const WRITTEN_URL = /\b(?:https?:\/\/|www\.)[^\s<>"')\]]+/gi;
const HARMLESS_SCHEMES = new Set(['mailto:', 'tel:', 'cid:']);

/** What one owner holds: `example.co.uk` of `www.example.co.uk`, and all of `someone.github.io`. */
export function siteOf(host: string): string {
  return getDomain(host, { allowPrivateDomains: true }) ?? host;
}

function hostOf(target: string): string | undefined {
  const url = URL.parse(target.trim().replace(/^(?=www\.)|^(?:\/\/)/i, 'http://'));
  if (!url || HARMLESS_SCHEMES.has(url.protocol)) return undefined;
  return url.hostname.replace(/[.,;!]{1,5}$/, '') || url.protocol;
}

function linkOf(target: string, text = ''): Link[] {
  const host = hostOf(target);
  if (!host) return [];
  const { hostname, isIcann } = parse(text.trim());
  const poses = hostname && isIcann && hostname.includes('.') && siteOf(hostname) !== siteOf(host);
  return [poses ? { host, posesAs: hostname } : { host }];
}

function linksInText(text: string): Link[] {
  return (text.match(WRITTEN_URL) ?? []).flatMap((target) => linkOf(target));
}

function linksInHtml(html: string): Link[] {
  const links: Link[] = [];
  let anchor: { target: string; text: string } | undefined;
  let outside = '';
  const endAnchor = (): void => {
    if (anchor) links.push(...linkOf(anchor.target, anchor.text));
    anchor = undefined;
  };
  let isInStyle = false;
  new Parser({
    onopentag(name, { href, action }): void {
      isInStyle = name === 'style';
      outside += ' ';
      if (name === 'a' && href) {
        endAnchor();
        anchor = { target: href, text: '' };
      } else if (name === 'form' || name === 'area' || name === 'base') {
        links.push(...linkOf(action ?? href ?? ''));
      }
    },
    ontext(text): void {
      if (anchor) anchor.text += text;
      else if (!isInStyle) outside += text;
    },
    onclosetag(name): void {
      isInStyle = false;
      outside += ' ';
      if (name === 'a') endAnchor();
    },
  }).end(html);
  return [...links, ...linksInText(outside)];
}

/** Each host once, and first those that pose as another. */
export function linksOf(example: Example): Link[] {
  const byHost = new Map<string, Link>();
  for (const { type, text } of example.parts) {
    for (const link of type === 'text/html' ? linksInHtml(text) : linksInText(text)) {
      if (!byHost.get(link.host)?.posesAs) byHost.set(link.host, link);
    }
  }
  return [...byHost.values()].sort((a, b) => Number(!a.posesAs) - Number(!b.posesAs));
}
