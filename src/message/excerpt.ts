// Keeps a bounded excerpt of a byte string of any length. Within the cap, that is the whole of it. Past
// the cap, filler goes first and then the middle, so that padding at either end hides nothing.

/** Runs of white space, and of base64 such as inline images. The look-behind keeps the search linear. */
const FILLER = /[ \t\r\n]{4,}|(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{256,}/g;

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
    return this.hasGap ? this.ends(this.kept) : [this.kept];
  }

  private keep(block: string): void {
    this.kept = (this.kept ?? '') + block.replace(FILLER, ' ');
    if (this.kept.length <= this.cap) return;
    this.kept = this.ends(this.kept).join('');
    this.hasGap = true;
  }

  private ends(bytes: string): string[] {
    return [bytes.slice(0, this.cap * 0.75), bytes.slice(-this.cap * 0.25)];
  }
}
