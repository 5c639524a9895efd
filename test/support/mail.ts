// Mail of our own making, and stores trained on it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { bogogate } from './bogogate.ts';
import { scratch } from './scratch.ts';

const WORDS = {
  spam: 'winner lottery prize cheap pills discount casino bonus urgent transfer million claim offer loan viagra rolex',
  ham: 'meeting agenda patch review kernel lunch minutes budget release draft thanks schedule build notes branch tests',
};
const SENDERS = { spam: 'deals@offers.example', ham: 'carol@work.example' };

export function mail({ from = 'dave@example.org', subject = 'Hello', body = 'Hello.', headers = '' } = {}) {
  return `${headers}From: ${from}\r\nTo: bob@example.test\r\nSubject: ${subject}\r\n\r\n${body}\r\n`;
}

/** The `n`th of an endless series of clear spam or ham, each different. */
export function clear(label, n) {
  const words = WORDS[label].split(' ');
  const chosen = words.filter((_, at) => (at * 7 + n * 3) % 5 !== 0);
  const subject = `${words[n % words.length]} ${words[(n * 5 + 1) % words.length]}`;
  return mail({ from: SENDERS[label], subject, body: `${chosen.join(' ')}\r\nNumber ${n}.` });
}

/** Writes each message to a file in a new folder, and gives the folder. */
export function folderOf(messages) {
  const folder = join(scratch(), 'mail');
  mkdirSync(folder);
  for (const [at, message] of messages.entries()) {
    writeFileSync(join(folder, `${String(at).padStart(5, '0')}.eml`), message);
  }
  return folder;
}

export function fileOf(message) {
  return join(folderOf([message]), '00000.eml');
}

export function clearFolder(label, count, first = 0) {
  return folderOf(Array.from({ length: count }, (_, n) => clear(label, first + n)));
}

/** Runs a command on a store, and expects it to succeed. */
export async function run(data, ...args) {
  const result = await bogogate(['--data', data, ...args]);
  expect(result.code, result.stderr).toBe(0);
  return result;
}

/** A data folder that knows the first 200 of each series. */
export async function trainedData() {
  const data = scratch();
  await run(data, 'train', '--spam', clearFolder('spam', 200), '--ham', clearFolder('ham', 200));
  return data;
}
