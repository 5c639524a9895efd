// The identity of a message: SHA-256, cut to 128 bits, of the significant bytes of its body, its From
// and its Subject. The store is keyed by it, so a change here is a change to the store's format.
import { createHash } from 'node:crypto';
import { inScratch } from './scratch.ts';

// Left out is whatever transport and storage add, drop or exchange: white space and control bytes (line
// ends, bare CRs, folding, long lines broken by Postfix), the `>` of mbox quoting, and the 0x80 that
// Dovecot serves in place of NUL.
const SIGNIFICANT = new Uint8Array(256).fill(1, 0x21);
SIGNIFICANT[0x3e] = 0;
SIGNIFICANT[0x80] = 0;

/** Mail servers cut overlong fields, each at a length of its own. */
const FIELD_BYTES = 1024;

/** Valid until the scratch buffer is next used. */
function significantBytes(text: string): Buffer {
  const bytes = inScratch(text);
  const length = text.length;
  let kept = 0;
  // Four bytes a turn take half the time. The zeros past the end are not significant.
  for (let at = 0; at < length; at += 4) {
    const first = bytes[at];
    const second = bytes[at + 1];
    const third = bytes[at + 2];
    const fourth = bytes[at + 3];
    bytes[kept] = first;
    kept += SIGNIFICANT[first];
    bytes[kept] = second;
    kept += SIGNIFICANT[second];
    bytes[kept] = third;
    kept += SIGNIFICANT[third];
    bytes[kept] = fourth;
    kept += SIGNIFICANT[fourth];
  }
  return bytes.subarray(0, kept);
}

export class Fingerprint {
  private readonly hash = createHash('sha256');

  addBody(bytes: string): void {
    this.hash.update(significantBytes(bytes));
  }

  /** Takes the undecoded values of the two fields. */
  end(from: string, subject: string): string {
    for (const value of [from, subject]) {
      // No significant byte is a line feed, so the three cannot run into each other.
      this.hash.update('\n').update(significantBytes(value).subarray(0, FIELD_BYTES));
    }
    return this.hash.digest('hex').slice(0, 32);
  }
}
