import { execFileSync } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWith } from '../support/needs.ts';
import { scratch } from '../support/scratch.ts';
import { shipped } from './snippets.ts';

/** The folder that a script files a message of that band in. */
function folderFor(script, band) {
  const folder = scratch();
  const write = (name, text) => {
    writeFileSync(join(folder, name), text, { mode: 0o644 });
    return join(folder, name);
  };
  // Dovecot does not handle mail as root.
  const user = process.getuid() === 0 ? 'mail_uid = nobody\nmail_gid = mail\n' : '';
  chmodSync(folder, 0o777);
  const config = write(
    'dovecot.conf',
    `${user}mail_location = maildir:${folder}/mail\nbase_dir = ${folder}/run\n`,
  );
  const rules = write('rules.sieve', script);
  const header = `X-Bogosity: ${band}, tests=bogofilter, spamicity=0.500000, version=bogogate-1.0.0`;
  const mail = write('mail', `${header}\nFrom: a@far.test\nSubject: Spam, or not\n\nHello.\n`);
  const options = { encoding: 'utf8', env: { ...process.env, HOME: folder } };
  execFileSync('sievec', ['-c', config, rules], options);
  return /store message in folder: (\S+)/.exec(
    execFileSync('sieve-test', ['-c', config, rules, mail], options),
  )[1];
}

describeWith(['sievec', 'sieve-test'], 'the Sieve rule', () => {
  const script = shipped('bogogate.sieve');
  const folders = (rules) => ['Spam', 'Unsure', 'Ham'].map((band) => folderFor(rules, band));

  test('files Spam alone', () => {
    expect(folders(script)).toEqual(['Junk', 'INBOX', 'INBOX']);
  });

  test('files Unsure too, once that line is switched on', () => {
    expect(folders(script.replace('# if ', 'if '))).toEqual(['Junk', 'Unsure', 'INBOX']);
  });
});
