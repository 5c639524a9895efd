// smtp-server's splitter of commands, extended to tell whether the client has sent more than the current command.
import { SMTPStream } from 'smtp-server/lib/smtp-stream.js';

const LF = 0x0a;

export class CommandStream extends SMTPStream {
  /** Lines of the current chunk, whole or begun, that are still to be handed out. */
  #linesAhead = 0;

  constructor(maxCommandLength: number | undefined, run: (command: Buffer, next: () => void) => void) {
    super({ maxCommandLength });
    this.oncommand = (command, next) => {
      this.#linesAhead--;
      run(command, next as () => void);
    };
  }

  /** Only while a command is being run. */
  get hasMore(): boolean {
    const { writableBuffer } = this as unknown as { writableBuffer: unknown[] };
    return this.#linesAhead > 0 || writableBuffer.length > 0;
  }

  override _write(...[chunk, encoding, next]: Parameters<SMTPStream['_write']>): void {
    if (!this._dataMode) {
      this.#linesAhead = chunk.at(-1) === LF ? 0 : 1;
      for (let at = chunk.indexOf(LF); at !== -1; at = chunk.indexOf(LF, at + 1)) this.#linesAhead++;
    }
    super._write(chunk, encoding, next);
  }
}
