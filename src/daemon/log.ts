import pino, { type DestinationStream, type Logger } from 'pino';
import { printableJson } from '../printable.ts';

const BACKLOG_BYTES = 2 ** 24;

/** Standard output. A reader that stalls or goes away costs log lines, never mail. */
export function standardOutput(): DestinationStream {
  return pino.destination({ dest: 1, sync: false, maxLength: BACKLOG_BYTES }).on('error', () => {});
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
