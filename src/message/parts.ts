// The parts of an example, within its caps. No part can crowd out a later one: past the caps the
// emptiest parts go, and the longest texts are shortened.

import { decodeText } from './charset.ts';
import type { Content } from './content.ts';
import type { Part } from './example.ts';
import { Excerpt } from './excerpt.ts';
import type { Sink } from './line-ends.ts';

const MAX_PART_BYTES = 64 * 1024;
const MAX_TEXT = 128 * 1024;
const MAX_PARTS = 64;
/** The last parts always stay: of alternatives, a mail client shows the last (RFC 2046 §5.1.4). */
const LAST_PARTS = 8;

const META_CHARSET = /<meta\s[^<>]{0,200}charset\s?=["'\s]{0,3}([\w-]{1,40})/i;

/** RFC 3676 §4.2 to §4.4. A signature's dashes are no soft break. */
function unflowed(text: string, softBreak: string): string {
  return text.replace(/ \n(?<!^-- \n)>* ?/gm, softBreak).replace(/^ /gm, '');
}

function textOf(bytes: string, charset: string, softBreak: string | undefined): string {
  let text = decodeText(bytes, charset);
  if (text.includes('\r')) text = text.replace(/\r\n?/g, '\n');
  // An mbox adds quoting that cannot be told from the writer's, and blank lines at the end.
  if (text.includes('>From ')) text = text.replace(/^>+From /gm, 'From ');
  if (softBreak !== undefined) text = unflowed(text, softBreak);
  return text.trim() === '' ? '' : text.trimEnd();
}

function weightOf(part: Part): number {
  return part.text.length + part.name.length;
}

export class Parts {
  private parts: Part[] = [];
  private textLength = 0;

  add({ type, name, charset, encoding }: Content, text: string): void {
    this.parts.push({ type, name, charset, encoding, text });
    this.textLength += text.length;
    // Letting the excess grow first keeps the cost per part constant.
    if (this.parts.length > 4 * MAX_PARTS || this.textLength > 4 * MAX_TEXT) this.applyCaps();
  }

  /** Takes the bytes of a text part, and adds the part at their end. */
  textSink(content: Content): Sink {
    const excerpt = new Excerpt(MAX_PART_BYTES);
    return { write: (bytes) => excerpt.add(bytes), end: () => this.addText(content, excerpt.end()) };
  }

  end(): Part[] {
    this.applyCaps();
    return this.parts;
  }

  private addText(content: Content, pieces: string[]): void {
    let { charset } = content;
    if (!charset && content.type === 'text/html')
      charset = META_CHARSET.exec(pieces[0])?.[1].toLowerCase() ?? '';
    // The end of an overlong text is a part of its own, so that a comment or tag left open cannot hide it.
    for (const bytes of pieces) this.add(content, textOf(bytes, charset, content.softBreak));
  }

  private applyCaps(): void {
    if (this.parts.length > MAX_PARTS) this.dropEmptiest();
    if (this.textLength > MAX_TEXT) this.shortenLongest();
  }

  private dropEmptiest(): void {
    const byWeight = this.parts.slice(0, -LAST_PARTS).sort((a, b) => weightOf(b) - weightOf(a));
    const kept = new Set([...byWeight.slice(0, MAX_PARTS - LAST_PARTS), ...this.parts.slice(-LAST_PARTS)]);
    this.parts = this.parts.filter((part) => kept.has(part));
    this.textLength = this.parts.reduce((sum, part) => sum + part.text.length, 0);
  }

  /** Each part gets an equal share, and what a short one leaves goes to the longer ones. */
  private shortenLongest(): void {
    const byLength = this.parts.toSorted((a, b) => a.text.length - b.text.length);
    this.textLength = 0;
    for (const [index, part] of byLength.entries()) {
      const share = Math.floor((MAX_TEXT - this.textLength) / (byLength.length - index));
      if (part.text.length > share) part.text = part.text.slice(0, share).replace(/[\ud800-\udbff]$/, '');
      this.textLength += part.text.length;
    }
  }
}
