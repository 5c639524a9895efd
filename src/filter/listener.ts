// The filter as a listener sees it. A listener opens a task for each message, writes the bytes as they arrive,
// asks what to do, does it, and closes the task.
import { reasonOf } from '../errors.ts';
import type { Envelope } from './task.ts';

export type Via = 'smtp' | 'milter';

/** How a listener carries out the dispositions. */
export type Instruction =
  /** Pass it on without its own verdict headers, and with `header` as the value of ours, if there is one. */
  | { action: 'tag'; header: string | undefined }
  /** It is synced to disk under `id`: tell the client 250, and pass nothing on. */
  | { action: 'quarantine'; id: string };

/** A reply that turns mail away: Spam under `reject` (5xx), or a failure of ours (4xx). */
export class Refusal extends Error {
  readonly code: number;
  /** For the log alone. */
  readonly detail: string | undefined;

  /** `text` is for the client, and starts with the enhanced status code. */
  constructor(code: number, text: string, detail?: string) {
    super(text);
    this.code = code;
    this.detail = detail;
  }
}

/** Whatever else went wrong is temporary. */
export function refusalFor(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  return new Refusal(451, '4.3.0 Local error, try again later', reasonOf(error));
}

export interface Outcome {
  /** The next hop took the message, or it is held. */
  accepted: boolean;
  /** What the client was told, or what ended the message. */
  reply: string;
  /** Why, where the reply does not say. */
  detail?: string;
  /** Postfix's id for the message. */
  queueId?: string;
}

/** A task whose message is still arriving or on its way out. */
export interface LiveTask {
  /** Takes the next bytes, which the caller must not change afterwards. Never throws. */
  write(chunk: Buffer): void;
  /** To turn mail away it rejects, for `refusalFor`. Given `unscored`, a reason, it goes on as Unsure whatever the actions say. */
  decide(unscored?: string): Promise<Instruction>;
  /** After a decision to tag: the message as it goes on. Only the `smtp` way in keeps the bytes for this. */
  tagged(): Iterable<Buffer>;
  /** Ends every task, also a dropped one: logs its line, queues an accepted Unsure, and frees its bytes. */
  close(outcome: Outcome): void;
}

export interface Filter {
  open(envelope: Envelope, via: Via): LiveTask;
}
