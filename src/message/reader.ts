// Bytes to example and fingerprint. It takes any input and never throws, in linear time and bounded
// memory. The result is the same however the bytes are cut into chunks, and for LF or CRLF.
// Mail is held in byte strings (Buffer's latin1), which are searched and sliced with no call into C++ and no copy.
import type { Reading } from './example.ts';
import { Fingerprint } from './fingerprint.ts';
import { lineEndNormaliser } from './line-ends.ts';
import { Parts } from './parts.ts';
import { Walk } from './walk.ts';

const SLICE = 64 * 1024;

export class MessageReader {
  private readonly fingerprint = new Fingerprint();
  private readonly parts = new Parts();
  private readonly walk = new Walk(this.parts, (bytes) => this.fingerprint.addBody(bytes));
  private readonly input = lineEndNormaliser(this.walk);

  /** The chunk is not kept, so the caller may use its memory again. */
  write(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; at += SLICE)
      this.input.write(chunk.toString('latin1', at, at + SLICE));
  }

  /** To be called once. */
  end(): Reading {
    this.input.end();
    const { outermostHeader: header, charset } = this.walk;
    return {
      fingerprint: this.fingerprint.end(header.raw('from'), header.raw('subject')),
      example: { fields: header.decoded(charset), parts: this.parts.end() },
    };
  }
}

export function readMessage(bytes: Buffer): Reading {
  const reader = new MessageReader();
  reader.write(bytes);
  return reader.end();
}
