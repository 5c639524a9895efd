// Streaming decoders for base64 and quoted-printable. Damaged input gives what can be read of it.
import type { Sink } from './line-ends.ts';
import { inScratch } from './scratch.ts';

const EQUALS = 0x3d;
const MAX_PADDING = 76;

function digitValues(...alphabets: string[]): Int8Array {
  const values = new Int8Array(256).fill(-1);
  for (const alphabet of alphabets) {
    for (let value = 0; value < alphabet.length; value++) values[alphabet.charCodeAt(value)] = value;
  }
  return values;
}

const BASE64 = digitValues('ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/');
const HEX = digitValues('0123456789ABCDEF', '0123456789abcdef');

/** Buffer's own decoder keeps no state between pieces, and stops at padding that mailers put on every line. */
function base64Decoder(sink: Sink): Sink {
  let carried = { bits: 0, count: 0 };
  return {
    write(text) {
      const bytes = inScratch(text);
      let { bits, count } = carried;
      const end = text.length;
      let length = 0;
      for (let at = 0; at < end; at++) {
        const value = BASE64[bytes[at]];
        // RFC 2045 §6.8: characters outside the alphabet are ignored.
        if (value < 0) {
          if (bytes[at] === EQUALS) count = 0;
          continue;
        }
        bits = (bits << 6) | value;
        count += 6;
        if (count >= 8) {
          count -= 8;
          bytes[length++] = bits >> count;
        }
      }
      carried = { bits, count };
      sink.write(bytes.toString('latin1', 0, length));
    },
    end: () => sink.end(),
  };
}

function decodeQuotedPrintable(text: string): string {
  const bytes = inScratch(text);
  const end = text.length;
  let length = 0;
  for (let at = 0; at < end; at++) {
    let byte = bytes[at];
    if (byte === EQUALS) {
      // RFC 2045 §6.7, rules 3 and 5: a soft line break, which transport may have padded.
      let next = at + 1;
      while (next < end && next < at + MAX_PADDING && (bytes[next] === 0x20 || bytes[next] === 0x09)) next++;
      if (next === end || bytes[next] === 0x0a) {
        at = next;
        continue;
      }
      const value = at + 2 < end ? (HEX[bytes[at + 1]] << 4) | HEX[bytes[at + 2]] : -1;
      if (value >= 0) {
        byte = value;
        at += 2;
      }
    }
    bytes[length++] = byte;
  }
  return bytes.toString('latin1', 0, length);
}

function quotedPrintableDecoder(sink: Sink): Sink {
  let held = '';
  return {
    write(piece) {
      const text = held + piece;
      const escapeAt = text.lastIndexOf('=');
      if (escapeAt < 0 || escapeAt < text.length - MAX_PADDING) {
        held = '';
        sink.write(decodeQuotedPrintable(text));
        return;
      }
      // The last escape may be unfinished, so it is held back. The dot keeps an `=` before it from ending a line.
      held = text.slice(escapeAt);
      sink.write(decodeQuotedPrintable(`${text.slice(0, escapeAt)}.`).slice(0, -1));
    },
    end() {
      sink.write(decodeQuotedPrintable(held));
      sink.end();
    },
  };
}

/** A sink that decodes into the given one, or that sink itself where the encoding changes nothing. */
export function transferDecoder(encoding: string, sink: Sink): Sink {
  if (encoding === 'base64') return base64Decoder(sink);
  if (encoding === 'quoted-printable') return quotedPrintableDecoder(sink);
  return sink;
}
