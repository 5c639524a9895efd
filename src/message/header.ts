// Collects the fields of one header, of any size, in bounded memory.
import { decodeValue } from './charset.ts';
import type { Field } from './example.ts';
import { Excerpt } from './excerpt.ts';

const MAX_FIELDS = 256;
const MAX_HEADER_BYTES = 32 * 1024;
const MAX_VALUE_BYTES = 4 * 1024;

/** The first field of each of these names is kept, however much came before it. */
const ESSENTIAL = new Set([
  'from',
  'subject',
  'to',
  'reply-to',
  'date',
  'message-id',
  'content-type',
  'content-transfer-encoding',
  'content-disposition',
]);

const ENVELOPE_LINE = />{0,8}From (?![ \t]{0,64}:)/y;

/**
 * The `From ` line that an mbox puts before a header. Postfix takes the quoted form for one too.
 * `From :` is a field, in the obsolete syntax of RFC 5322 §4.5.2.
 */
export function isEnvelopeLine(bytes: string, at = 0): boolean {
  ENVELOPE_LINE.lastIndex = at;
  return ENVELOPE_LINE.test(bytes);
}

/** Not String's trim, to which the byte 0xA0 of a UTF-8 character is a space. */
function trimmed(bytes: string): string {
  let start = 0;
  let end = bytes.length;
  while (start < end && (bytes[start] === ' ' || bytes[start] === '\t')) start++;
  while (start < end && (bytes[end - 1] === ' ' || bytes[end - 1] === '\t')) end--;
  return bytes.slice(start, end);
}

export class Header {
  private readonly fields: Field[] = [];
  private readonly essentials = new Map<string, string>();
  private size = 0;
  private name = '';
  private value: Excerpt | undefined;

  get isEmpty(): boolean {
    return this.name === '';
  }

  startField(name: string): void {
    this.endField();
    this.name = name;
    this.value = new Excerpt(MAX_VALUE_BYTES);
  }

  addToField(bytes: string): void {
    this.value?.add(bytes);
  }

  endField(): void {
    if (!this.value) return;
    const pieces = this.value.end();
    const value = trimmed(pieces.length === 1 ? pieces[0] : pieces.join(' '));
    this.value = undefined;
    const key = this.name.toLowerCase();
    const size = key.length + value.length;
    if (ESSENTIAL.has(key) && !this.essentials.has(key)) this.essentials.set(key, value);
    else if (this.fields.length < MAX_FIELDS && this.size + size <= MAX_HEADER_BYTES) this.size += size;
    else return;
    this.fields.push([this.name, value]);
  }

  /** The undecoded value of an essential field, or ''. */
  raw(name: string): string {
    return this.essentials.get(name) ?? '';
  }

  /** To be called once, at the end. */
  decoded(bodyCharset: string): Field[] {
    for (const field of this.fields) field[1] = decodeValue(field[1], bodyCharset);
    return this.fields;
  }
}
