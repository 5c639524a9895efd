// Keeps a bounded excerpt of a byte string of any length. Within the cap, that is the whole of it. Past
// the cap, filler goes first and then the middle, so that padding at either end hides nothing.
import { inScratch } from './scratch.ts';

/** How long a run must be to count as filler: of white space, or of base64 such as an inline image. */
const FILLER_RUN = Uint16Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  if (/[ \t\r\n]/.test(character)) return 4;
  return /[A-Za-z0-9+/]/.test(character) ? 256 : 0;
});

/** Puts a space in place of each run of filler. A regular expression takes several times as long. */
function withoutFiller(text: string): string {
  const bytes = inScratch(text);
  const end = text.length;
  let length = 0;
  for (let at = 0; at < end; ) {
    const start = length;
    const limit = FILLER_RUN[bytes[at]];
    do bytes[length++] = bytes[at++];
    while (at < end && FILLER_RUN[bytes[at]] === limit);
    if (limit > 0 && length - start >= limit) {
      bytes[start] = 0x20;
      length = start + 1;
    }
  }
  return bytes.toString('latin1', 0, length);
}

export class Excerpt {
  private readonly cap: number;
  private pending = '';
  private kept: string | undefined;
  private hasGap = false;

  constructor(cap: number) {
    this.cap = cap;
  }

  add(bytes: string): void {
    this.pending += bytes;
    // Blocks of a fixed size make the result independent of how the input was cut.
    while (this.pending.length > this.cap) {
      this.keep(this.pending.slice(0, this.cap));
      this.pending = this.pending.slice(this.cap);
    }
  }

  /** The whole, or its start and its end. */
  end(): string[] {
    if (this.kept === undefined) return [this.pending];
    this.keep(this.pending);
    if (!this.hasGap) return [this.kept];
    const [start, end] = this.ends(this.kept);
    // Half a character would make the rest seem not to be UTF-8.
    return [start.replace(/[\xc0-\xff][\x80-\xbf]{0,2}$/, ''), end.replace(/^[\x80-\xbf]{1,3}/, '')];
  }

  private keep(block: string): void {
    this.kept = (this.kept ?? '') + withoutFiller(block);
    if (this.kept.length <= this.cap) return;
    this.kept = this.ends(this.kept).join('');
    this.hasGap = true;
  }

  private ends(bytes: string): string[] {
    return [bytes.slice(0, this.cap * 0.75), bytes.slice(-this.cap * 0.25)];
  }
}
