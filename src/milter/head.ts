// Rebuilds the header from the fields that the MTA sends, one per frame, and passes it on in batches.

const [LF, CR, SPACE, COLON] = Buffer.from('\n\r :');
/** Room for most headers, and small enough to come from Node's pool of buffers. */
const BATCH_BYTES = 4000;

export class Head {
  readonly #pass: (lines: Buffer) => void;
  #batch = Buffer.allocUnsafe(BATCH_BYTES);
  #length = 0;

  constructor(pass: (lines: Buffer) => void) {
    this.#pass = pass;
  }

  /** `field` is a name and a value, each ended by NUL. Unless asked not to, the MTA drops one space between them. */
  add(field: Buffer, nameEnd: number, lacksSpace: boolean): void {
    // The MTA folds with a bare LF, so at worst each byte becomes two.
    this.#reserve(2 * field.length);
    const batch = this.#batch;
    let length = this.#length;
    for (let at = 0; at < nameEnd; at++) batch[length++] = field[at];
    batch[length++] = COLON;
    if (lacksSpace) batch[length++] = SPACE;
    for (let at = nameEnd + 1; at < field.length - 1; at++) {
      if (field[at] === LF && field[at - 1] !== CR) batch[length++] = CR;
      batch[length++] = field[at];
    }
    this.#length = length;
    this.#endLine();
  }

  /** Passes on what is left, and the empty line. */
  end(): void {
    this.#reserve(2);
    this.#endLine();
    this.#pass(this.#batch.subarray(0, this.#length));
  }

  #endLine(): void {
    this.#batch[this.#length++] = CR;
    this.#batch[this.#length++] = LF;
  }

  #reserve(bytes: number): void {
    if (this.#length + bytes <= this.#batch.length) return;
    this.#pass(this.#batch.subarray(0, this.#length));
    this.#batch = Buffer.allocUnsafe(Math.max(bytes, BATCH_BYTES));
    this.#length = 0;
  }
}
