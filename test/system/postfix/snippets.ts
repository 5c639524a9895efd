// The shipped snippets, and the settings for bogogate that each one opens with.
import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import { freePort } from '../../support/scratch.ts';

export const PLACEMENTS = ['milter', 'front', 'proxy_filter', 'content_filter'];
const PORTS = ['8895', '10025', '10026', '10027'];

export const shipped = (name) => readFileSync(new URL(`../../../config/${name}`, import.meta.url), 'utf8');

function withSettings(master) {
  const toml = [...master.matchAll(/^# {3}(.*)$/gm)].map(([, line]) => line).join('\n');
  return { master, settings: parse(toml) };
}

/** As it ships, for a Postfix that is read and not started. */
export const snippet = (placement) => withSettings(shipped(`postfix/${placement}.cf`));

/** With nothing changed but its ports, which are free ones on loopback. `address` stands for port 25. */
export async function movedSnippet(placement) {
  const ports = new Set();
  while (ports.size <= PORTS.length) ports.add(await freePort());
  const [door, ...others] = ports;
  const moved = (text) =>
    text
      .replace(/\b\d{4,5}\b/g, (port) => others[PORTS.indexOf(port)])
      .replace(/^smtp(?= +inet)|0\.0\.0\.0:25\b/gm, `127.0.0.1:${door}`);
  const { master, settings } = withSettings(moved(shipped(`postfix/${placement}.cf`)));
  const { quarantine } = parse(moved(shipped('bogogate.toml')));
  return { master, settings: { ...settings, quarantine }, address: `127.0.0.1:${door}` };
}

/** Puts the release listener of 1.0 in place of a snippet's own, on the same port. */
export function withOldRelease(master, placement) {
  const old = readFileSync(new URL('release-1.0.cf', import.meta.url), 'utf8');
  const options = old
    .slice(old.indexOf('  -o'))
    .replace(placement === 'front' ? 'no_header_body_checks' : '', '');
  return master.replace(/^ {2}-o syslog_name=.*\n( {2}-o .*\n)+/m, options);
}
