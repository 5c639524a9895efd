// The multiparts that are open at a point in a message, and which of them a delimiter line belongs to.
import type { Content } from './content.ts';

const MAX_DEPTH = 32;

interface Multipart {
  boundary: string;
  /** The boundary that its parts really use, where that is not the declared one. */
  guessed?: string;
  hasParts: boolean;
  defaultType: string;
}

export interface Delimiter {
  multipart: Multipart;
  kind: 'next' | 'guessed' | 'last';
}

export class Multiparts {
  private readonly stack: Multipart[] = [];

  get isOpen(): boolean {
    return this.stack.length > 0;
  }

  open({ type, boundary }: Content): void {
    // Past the cap it is a middle level that is forgotten, so that the innermost text is still read.
    if (this.stack.length === MAX_DEPTH) this.stack.splice(MAX_DEPTH / 2, 1);
    // RFC 2046 §5.1.5
    const defaultType = type === 'multipart/digest' ? 'message/rfc822' : 'text/plain';
    this.stack.push({ boundary, guessed: undefined, hasParts: false, defaultType });
  }

  /** Takes what follows the line's two dashes. RFC 2046 §5.1.2: an outer delimiter counts at any depth. */
  find(line: string): Delimiter | undefined {
    if (line === '') return undefined;
    const closed = line.length > 2 && line.endsWith('--') ? line.slice(0, -2) : line;
    for (let depth = this.stack.length - 1; depth >= 0; depth--) {
      const multipart = this.stack[depth];
      if (line === multipart.boundary) return { multipart, kind: 'next' };
      if (line === multipart.guessed) return { multipart, kind: 'guessed' };
      if (closed === multipart.boundary || closed === multipart.guessed) return { multipart, kind: 'last' };
    }
    return undefined;
  }

  /** For an unknown boundary before a part's header. It counts if it is the first, or starts with the declared one. */
  guess(line: string): Delimiter | undefined {
    const multipart = this.stack.at(-1);
    if (!multipart || line === '') return undefined;
    if (!multipart.hasParts) multipart.guessed = line;
    // RFC 2046 §5.1.1: it is enough that the line starts with the boundary.
    else if (multipart.boundary === '' || !line.startsWith(multipart.boundary)) return undefined;
    return { multipart, kind: 'guessed' };
  }

  isInnermost({ multipart }: Delimiter): boolean {
    return multipart === this.stack.at(-1);
  }

  /** Closes whatever the delimiter ends. */
  pass({ multipart, kind }: Delimiter): void {
    multipart.hasParts = true;
    while (this.stack.at(-1) !== multipart) this.stack.pop();
    // The declared boundary ends all guessing, or a decoy in the preamble could later hide text.
    if (kind === 'next') multipart.guessed = undefined;
    if (kind === 'last' && multipart.guessed === undefined) this.stack.pop();
  }
}
