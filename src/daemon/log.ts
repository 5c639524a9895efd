// The daemon's log: one line of JSON for each event.
import pino, { type DestinationStream, type Logger } from 'pino';
import { printableJson } from '../printable.ts';
import { SECOND } from '../time.ts';

const BACKLOG_BYTES = 2 ** 24;
/** Lines are gathered for this many milliseconds, so that a busy daemon writes many at once. */
const GATHER_FOR = 10;
const CLOSE_WITHIN = 2 * SECOND;

/**
 * Standard output. A reader that stalls or goes away, or a full disk, loses log lines, but never holds up mail.
 * pino's own destination would try for ever to write its last lines, so that the daemon could not exit.
 */
export class StandardOutput implements DestinationStream {
  private lines = '';

  constructor() {
    // Other commands end when their output fails.
    process.stdout.removeAllListeners('error').on('error', () => {});
    process.on('exit', () => this.flush());
  }

  write(line: string): void {
    if (this.lines === '') setTimeout(() => this.flush(), GATHER_FOR);
    this.lines += line;
  }

  private flush(): void {
    if (this.lines !== '' && process.stdout.writableLength < BACKLOG_BYTES) process.stdout.write(this.lines);
    this.lines = '';
  }

  /** Resolves once the reader has every line, or has had its time to take them. */
  close(): Promise<void> {
    this.flush();
    return new Promise((resolve) => {
      process.stdout.write('', () => resolve());
      setTimeout(resolve, CLOSE_WITHIN);
    });
  }
}

export function createLog(level: string, destination: DestinationStream): Logger {
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      hooks: { streamWrite: printableJson },
    },
    destination,
  );
}
