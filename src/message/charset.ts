// Byte strings to text. A wrong or unknown charset gives replacement characters, never an error.
import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import { TextDecoder } from 'node:util';
import { inScratch } from './scratch.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: ESC marks ISO-2022-JP, and NUL marks UTF-16
const BEYOND_ASCII = /[\0\x1b\x80-\xff]/;

/** Labels that mailers write and the Encoding Standard lacks. */
const ALIASES = new Map([
  ['cp874', 'windows-874'],
  ['cp932', 'shift_jis'],
  ['cp936', 'gbk'],
  ['cp949', 'euc-kr'],
  ['cp950', 'big5'],
  ['iso-2022-jp-2', 'iso-2022-jp'],
]);

function decoderFor(charset: string): TextDecoder | undefined {
  if (charset === '' || charset === 'us-ascii') return undefined;
  try {
    return new TextDecoder(ALIASES.get(charset) ?? charset);
  } catch {
    return undefined;
  }
}

/** Text that names no usable charset is UTF-8 where it can be (RFC 6532 §3.2), and otherwise windows-1252. */
export function decodeText(text: string, charset: string): string {
  if (!BEYOND_ASCII.test(text)) return text;
  const bytes = inScratch(text).subarray(0, text.length);
  if (charset === 'utf-8') return bytes.toString();
  const decoder = decoderFor(charset) ?? new TextDecoder(isUtf8(bytes) ? 'utf-8' : 'windows-1252');
  // Without `stream`, Node 20 reads windows-1252 as Latin-1.
  return decoder.decode(bytes, { stream: true });
}

let library: typeof import('postal-mime') | undefined;

/** RFC 2047. The library loads on first use, since most messages have no encoded words. */
function decodeWords(text: string): string {
  library ??= createRequire(import.meta.url)('postal-mime') as typeof import('postal-mime');
  // Where Node 20 read windows-1252 as Latin-1, its punctuation came out as control characters.
  return library.decodeWords(text).replace(/[\x80-\x9f]+/g, (bytes) => decodeText(bytes, 'windows-1252'));
}

/** A header value as text. Raw bytes that are not UTF-8 are taken to be in the charset of the body. */
export function decodeValue(value: string, bodyCharset: string): string {
  let text = value;
  if (BEYOND_ASCII.test(value)) {
    const isUnicode = !value.includes('\x1b') && isUtf8(Buffer.from(value, 'latin1'));
    text = decodeText(value, isUnicode ? 'utf-8' : bodyCharset);
  }
  return text.includes('=?') ? decodeWords(text) : text;
}
