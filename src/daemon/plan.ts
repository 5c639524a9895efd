// What a configuration asks the daemon to run, and whether that makes sense as a whole.
import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../config/schema.ts';
import { UserError } from '../errors.ts';
import { formatAddress } from '../net/address.ts';

const LISTENERS = ['smtp', 'milter', 'web', 'metrics'] as const;

/** The services that run on threads of their own if the configuration asks for them. The writer always runs. */
const WANTED = {
  web: ({ web }) => web.listen,
  digest: ({ digest }) => digest.to.length,
  folders: ({ folders, imap }) => folders.spam.length + folders.ham.length + imap.length,
  cluster: ({ cluster }) => cluster.url,
} satisfies Record<string, (config: Config) => unknown>;
const OPTIONAL = Object.keys(WANTED) as (keyof typeof WANTED)[];

export type ServiceName = 'writer' | keyof typeof WANTED;

export function listeningOn(config: Config): Record<string, string> {
  return Object.fromEntries(
    LISTENERS.flatMap((name) => (config[name].listen ? [[name, formatAddress(config[name].listen)]] : [])),
  );
}

export function threadsFor(config: Config): ServiceName[] {
  return OPTIONAL.filter((name) => WANTED[name](config));
}

export function checkServable(config: Config): void {
  const { smtp, actions } = config;
  if (Object.keys(listeningOn(config)).length + threadsFor(config).length === 0) {
    throw new UserError(
      'nothing to serve: give --milter ADDR, or --smtp ADDR with --upstream ADDR, or set them in the configuration',
    );
  }
  if (!smtp.listen) return;
  if (!smtp.upstream)
    throw new UserError('the proxy needs a next hop: give --upstream ADDR, or set smtp.upstream');
  if (isDeepStrictEqual(smtp.listen, smtp.upstream)) {
    throw new UserError('smtp.upstream (--upstream) is where the proxy itself listens; name the next hop');
  }
  if (smtp.placement === 'content_filter' && actions.spam === 'reject') {
    throw new UserError(
      'actions.spam (--on-spam) cannot be "reject" under content_filter: Postfix has accepted the mail by then, and would bounce it to a forged sender; use "quarantine" or "tag"',
    );
  }
}

/** What differs that a running daemon cannot change. */
export function needsRestart(running: Config, next: Config): string[] {
  const moved = LISTENERS.filter((name) => !isDeepStrictEqual(running[name].listen, next[name].listen));
  const switched = OPTIONAL.filter((name) => !WANTED[name](running) !== !WANTED[name](next));
  return [
    ...moved.map((name) => `${name}.listen`),
    ...switched.map((name) => `whether [${name}] is on`),
    ...(running.data === next.data ? [] : ['data']),
  ];
}
