// Which host names have one owner, by the Public Suffix List. The build bundles the list, so that every
// installation of one version gives the same features.
import { parse } from 'tldts';

/** RFC 1035 section 2.3.4. */
export const LONGEST_NAME = 253;

/** What one owner holds: `example.co.uk` of `www.example.co.uk`, and all of `someone.github.io`. */
export function siteOf(host: string): string {
  return hostNamed(host.slice(-LONGEST_NAME)).site;
}

export interface Host {
  /** In lower case. */
  name: string;
  /** As `siteOf` gives it. */
  site: string;
  /** The label that its owner chose, and what stands before it: `example` and `www`. */
  owner: string;
  subdomain: string;
  /** It is a name that a hosting service hands out, such as `someone.github.io`. A government's is not. */
  isShared: boolean;
  isAddress: boolean;
  /** Its top-level domain is neither a country's nor one of the original ones. */
  hasNewSuffix: boolean;
}

const OLD_SUFFIX = /\.(?:com|org|net|edu|gov|mil|int|[a-z]{2}|xn--[\w-]+|[^ -~]+)$/;

function parsedHost(name: string): Host {
  const parsed = parse(name, { allowPrivateDomains: true });
  return {
    name,
    site: parsed.domain ?? name,
    owner: parsed.domainWithoutSuffix ?? '',
    subdomain: parsed.subdomain ?? '',
    isShared: parsed.isPrivate === true && !/\.gov\.[a-z]{2}$/.test(name),
    isAddress: parsed.isIp === true,
    hasNewSuffix: parsed.isIcann === true && !OLD_SUFFIX.test(name),
  };
}

const MOST_REMEMBERED = 2000;
const remembered = new Map<string, Host>();

/** Most mail names the same few hosts several times, so the latest are remembered. */
export function hostNamed(written: string): Host {
  let host = remembered.get(written);
  if (host) return host;
  if (remembered.size === MOST_REMEMBERED) remembered.clear();
  // A copy, since a slice would keep its whole message alive.
  const name = Buffer.from(written).toString();
  host = parsedHost(name.toLowerCase());
  remembered.set(name, host);
  return host;
}
