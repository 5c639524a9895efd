// Saves the bytecode that src/cli/bogogate.ts starts from. V8 compiles a function when it first runs, so
// this runs the commands that must start quickest, each adding to what the last one saved.
import { isAscii } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const CACHE = 'dist/main.js.cache';
const RUN_AND_SAVE = `process.on('exit', () => fs.writeFileSync('${CACHE}', script.createCachedData()));
  const { script } = require('./dist/bogogate.js');`;

function message(words: string): string {
  return `From a@example.org Thu Jan  1 00:00:00 2026
Received: from a.example.org (a.example.org [192.0.2.1]) by b.example.org; Thu, 1 Jan 2026 00:00:00 +0000
From: A <a@example.org>
Subject: ${words}
Content-Type: multipart/alternative; boundary=b

--b
Content-Type: text/plain; charset=utf-8
Content-Transfer-Encoding: base64

${btoa(words)}
--b
Content-Type: text/html; charset=utf-8
Content-Transfer-Encoding: quoted-printable

<p>${words} &amp; caf=C3=A9 <a href=3D"https://example.org/">link</a>
--b--

`;
}

export function saveBytecode(): void {
  if (!isAscii(readFileSync('dist/main.js')))
    throw new Error('dist/main.js must be ASCII: use \\u escapes in regular expressions');
  const folder = mkdtempSync(join(tmpdir(), 'bogogate-build-'));
  const [config, spam, ham] = ['config', 'spam', 'ham'].map((name) => join(folder, name));
  function node(start: string[], ...args: string[]): void {
    const all = [...start, ...args, '--data', folder, '--config', config];
    execFileSync(process.execPath, all, {
      input: message('some words'),
      stdio: ['pipe', 'ignore', 'inherit'],
    });
  }
  try {
    writeFileSync(CACHE, '');
    writeFileSync(config, '[actions]\nspam = "tag"\n');
    for (const [path, word] of [
      [spam, 'prize'],
      [ham, 'agenda'],
    ]) {
      writeFileSync(path, Array.from({ length: 20 }, (_, n) => message(`${word} ${n}`)).join(''));
    }
    node(['dist/bogogate.js'], 'train', '--spam', spam, '--ham', ham);
    node(['-e', RUN_AND_SAVE, 'bogogate'], 'classify', spam);
    node(['-e', RUN_AND_SAVE, 'bogogate'], 'bogofilter', '-p', '-e');
  } finally {
    rmSync(folder, { recursive: true });
  }
}
