// Messages for tests, written as byte strings with LF line ends.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { MessageReader, readMessage } from '../../src/message/reader.ts';

export const sample = (name) =>
  readFileSync(new URL(`../../fixtures/messages/${name}.eml`, import.meta.url), 'latin1');
export const bytes = (text) => Buffer.from(text, 'latin1');
export const read = (text) => readMessage(bytes(text));
export const partsOf = (text) => read(text).example.parts;
export const textOf = (text) =>
  partsOf(text)
    .map((part) => part.text)
    .join('\n');
export const crlf = (text) => text.replaceAll('\n', '\r\n');
export const base64 = (content) => Buffer.from(content).toString('base64').replace(/.{76}/g, '$&\n');

export function multipart(parts, boundary = 'b', subtype = 'mixed') {
  const body = parts.map((part) => `--${boundary}\n${part}\n`).join('');
  return `Content-Type: multipart/${subtype}; boundary="${boundary}"\n\n${body}--${boundary}--\n`;
}

/** Cuts a buffer into chunks of the given sizes, over and over. */
export function chunked(buffer, sizes) {
  const chunks = [];
  for (let at = 0; at < buffer.length; at += chunks.at(-1).length) {
    chunks.push(buffer.subarray(at, at + sizes[chunks.length % sizes.length]));
  }
  return chunks;
}

export function readChunks(chunks) {
  const reader = new MessageReader();
  for (const chunk of chunks) reader.write(chunk);
  return reader.end();
}

export const chunkSizes = fc.array(fc.constantFrom(1, 2, 3, 7, 100, 4096, 33_000, 70_000), { minLength: 1 });

/** Fragments in any order, so mostly malformed. */
export const jumble = (fragments, maxLength = 40) =>
  fc.array(fc.constantFrom(...fragments), { maxLength, size: 'max' }).map((chosen) => chosen.join(''));
