import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '../../../src/config/load.ts';
import { parseAddress } from '../../../src/net/address.ts';
import { scratch } from '../../support/scratch.ts';

const CLEAN = '# Café\ndata = "store"\n\n[actions]\nspam = "quarantine"\n';

function load(content) {
  const config = join(scratch(), 'site.toml');
  writeFileSync(config, content);
  return loadConfig({ config });
}

test('the shipped example loads', async () => {
  expect((await loadConfig({ config: 'config/bogogate.toml' })).actions.spam).toBe('tag');
});

test.each([
  ['clean', CLEAN],
  ['with CRLF and a byte order mark', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['in a Windows code page', Buffer.from(CLEAN, 'latin1')],
])('a file saved %s reads the same, and its paths count from its folder', async (_, content) => {
  const config = await load(content);
  expect(config.actions).toEqual({ spam: 'quarantine', unsure: 'tag' });
  expect(config.data).toBe(join(dirname(config.file), 'store'));
});

test.each([
  ['[actions]\nspamm = "tag"', /actions\.spamm is not a setting; use one of spam, unsure/],
  ['upstream = "127.0.0.1:25"', /upstream is not a setting; move it under \[smtp\]/],
  ['[actions]\nunsure = "reject"', /actions\.unsure must be one of "tag", "quarantine", not "reject"/],
  ['[queue]\nmax_count = "10"', /queue\.max_count must be a whole number of 0 or more, not "10"/],
  [
    '[queue]\nexclude_recipients = ["a@b.example", 3]',
    /queue\.exclude_recipients\[2\] must be text in quotes/,
  ],
  ['[smtp]\nlisten = 25', /smtp\.listen must be "host:port"/],
  ['smtp = "127.0.0.1:25"', /smtp must be a table/],
  ['[[actions]]\nspam = "tag"', /actions/],
  ['[scoring]\nham_cutoff = 0.9\nspam_cutoff = 0.5', /ham_cutoff .* below .*spam_cutoff/],
  ['\n[actions]\nspam = “tag”', /line 3/],
  [Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), /save it as UTF-8/],
])('an error gives the file, the key and the fix (%#)', async (content, message) => {
  await expect(load(content)).rejects.toThrow(message);
  await expect(load(content)).rejects.toThrow(/site\.toml/);
});

test('a configuration that is named but missing is an error', async () => {
  await expect(loadConfig({ config: join(scratch(), 'none.toml') })).rejects.toThrow(
    /cannot read .*none\.toml/,
  );
});

test.each([
  ['mx.example:25', { host: 'mx.example', port: 25 }],
  ['[::1]:10025', { host: '::1', port: 10025 }],
  ['/run/bogogate/milter', { path: '/run/bogogate/milter' }],
  ['25', undefined],
  ['localhost', undefined],
  ['localhost:70000', undefined],
  ['unix:/run/milter', undefined],
])('the address %s', (text, address) => {
  expect(parseAddress(text)).toEqual(address);
});
