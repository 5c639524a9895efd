// Milter frames: a 32-bit big-endian length, then that many bytes, of which the first is the command.
// Reading copies a byte at most once, and throws a ProtocolError at a length that is out of bounds.
import { ProtocolError } from './protocol.ts';

/** The most that libmilter can be built to take. Postfix sends 64 KiB of body, or a header of 100 KB. */
const MAX_FRAME_BYTES = 1024 * 1024;

const LENGTH_BYTES = 4;

export interface Frame {
  command: number;
  data: Buffer;
}

export class FrameReader {
  /** The start of a length that the end of a chunk cut. */
  #cutLength: Buffer | undefined;
  /** A frame that spans chunks, and how much of it has come. */
  #partial: Buffer | undefined;
  #filled = 0;

  /** The frames that this chunk completes. They may share its memory. */
  read(chunk: Buffer): Frame[] {
    const frames: Frame[] = [];
    const bytes = this.#cutLength ? Buffer.concat([this.#cutLength, chunk]) : chunk;
    this.#cutLength = undefined;
    let at = 0;

    if (this.#partial) {
      at = bytes.copy(this.#partial, this.#filled);
      this.#filled += at;
      if (this.#filled < this.#partial.length) return frames;
      frames.push({ command: this.#partial[0], data: this.#partial.subarray(1) });
      this.#partial = undefined;
    }

    while (bytes.length - at >= LENGTH_BYTES) {
      const length = bytes.readUInt32BE(at);
      if (length < 1 || length > MAX_FRAME_BYTES) {
        throw new ProtocolError(`a frame of ${length} bytes, where a milter takes 1 to ${MAX_FRAME_BYTES}`);
      }
      const start = at + LENGTH_BYTES;
      at = start + length;
      if (at > bytes.length) {
        this.#partial = Buffer.allocUnsafe(length);
        this.#filled = bytes.copy(this.#partial, 0, start);
        return frames;
      }
      frames.push({ command: bytes[start], data: bytes.subarray(start + 1, at) });
    }
    if (at < bytes.length) this.#cutLength = bytes.subarray(at);
    return frames;
  }
}

/** A frame whose numbers are 32-bit words and whose strings end in NUL. */
export function encodeFrame(command: number, ...fields: (number | string)[]): Buffer {
  let size = LENGTH_BYTES + 1;
  for (const field of fields) size += typeof field === 'number' ? 4 : Buffer.byteLength(field) + 1;
  const frame = Buffer.allocUnsafe(size);
  let at = frame.writeUInt8(command, frame.writeUInt32BE(size - LENGTH_BYTES));
  for (const field of fields) {
    at = typeof field === 'number' ? frame.writeUInt32BE(field, at) : at + frame.write(`${field}\0`, at);
  }
  return frame;
}

/** The NUL-ended strings that make up a frame's data. */
export function stringsOf(data: Buffer): string[] {
  return data.toString().split('\0').slice(0, -1);
}
