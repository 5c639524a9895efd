// Which host names have one owner, by the Public Suffix List. The build bundles the list, so that every
// installation of one version gives the same features.
import { getDomain, parse } from 'tldts';

/** What one owner holds: `example.co.uk` of `www.example.co.uk`, and all of `someone.github.io`. */
export function siteOf(host: string): string {
  return getDomain(host, { allowPrivateDomains: true }) ?? host.toLowerCase();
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

export function hostNamed(written: string): Host {
  const name = written.toLowerCase();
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
