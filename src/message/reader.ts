// Bytes to example and fingerprint. It takes any input and never throws, in linear time and bounded
// memory. The result is the same however the bytes are cut into chunks, and for LF or CRLF.
import type { Field, Reading } from './example.ts';
import { Fingerprint } from './fingerprint.ts';
import { lineEndNormaliser } from './line-ends.ts';
import { Parts } from './parts.ts';
import { Walk } from './walk.ts';

const SLICE = 64 * 1024;

export class MessageReader {
  private readonly fingerprint = new Fingerprint();
  private readonly parts = new Parts();
  private fields: Field[] = [];
  private from = '';
  private subject = '';
  private readonly input = lineEndNormaliser(
    new Walk(this.parts, {
      header: (header, content) => {
        this.fields = header.decoded(content.charset);
        this.from = header.raw('from');
        this.subject = header.raw('subject');
      },
      body: (bytes) => this.fingerprint.addBody(bytes),
    }),
  );

  /** The chunk is not kept, so the caller may use its memory again. */
  write(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; at += SLICE)
      this.input.write(chunk.toString('latin1', at, at + SLICE));
  }

  /** To be called once. */
  end(): Reading {
    this.input.end();
    return {
      fingerprint: this.fingerprint.end(this.from, this.subject),
      example: { fields: this.fields, parts: this.parts.end() },
    };
  }
}

export function readMessage(bytes: Buffer): Reading {
  const reader = new MessageReader();
  reader.write(bytes);
  return reader.end();
}
