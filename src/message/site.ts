// Which host names have one owner, by the Public Suffix List. The build bundles the list, so that every
// installation of one version gives the same features.
import { getDomain } from 'tldts';

/** What one owner holds: `example.co.uk` of `www.example.co.uk`, and all of `someone.github.io`. */
export function siteOf(host: string): string {
  return getDomain(host, { allowPrivateDomains: true }) ?? host.toLowerCase();
}
