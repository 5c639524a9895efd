// Scans mail that a listener has received, on whichever thread. It never fails: what cannot be scored is Unsure.
import type { Config } from '../config/schema.ts';
import { reasonOf } from '../errors.ts';
import { type Example, fieldValue, type Reading, type Signals } from '../message/example.ts';
import type { Classifier } from './classifier.ts';
import { dispositionsFor, isExempt } from './policy.ts';
import { scan } from './scan.ts';
import { type Envelope, type Result, type Task, unsure } from './task.ts';
import { withoutVerdictFields } from './x-bogosity.ts';

const SHOWN_CHARS = 300;
const MESSAGE_ID_CHARS = 200;

/** All that the daemon needs of a message once it is scanned. */
export interface Scanned {
  fingerprint: string;
  /** These three header fields are cut short, for the log and for listings. */
  from: string;
  subject: string;
  messageId: string;
  signals: Signals;
  /** None for mail that is exempt. */
  result?: Result;
  /** Scoring threw, so the verdict is Unsure. */
  hasFailed: boolean;
  /** Only of an Unsure that is to join the review queue. */
  example?: Example;
}

export interface ScanContext {
  config: Config;
  /** Gives one that is up to date, or throws why there is none. */
  classifier(): Promise<Classifier>;
}

/** `unscored` says why the message must pass as Unsure. */
export async function scanLive(
  envelope: Envelope,
  reading: Reading,
  { config, classifier }: ScanContext,
  unscored?: string,
): Promise<Scanned> {
  const task: Task = { envelope, signals: {}, message: withoutVerdictFields(reading) };
  function unsureResult(reason: string): Result {
    return { verdict: unsure(reason), dispositions: dispositionsFor(envelope, unsure(reason), config) };
  }

  let result: Result | undefined;
  let hasFailed = false;
  try {
    if (!isExempt(envelope, config))
      result = unscored ? unsureResult(unscored) : scan(task, await classifier(), config);
  } catch (error) {
    hasFailed = true;
    result = unsureResult(`scoring failed: ${reasonOf(error)}`);
  }

  const { fingerprint, example } = task.message;
  const shown = (name: string): string => fieldValue(example, name).slice(0, SHOWN_CHARS);
  const isQueued = result?.verdict.band === 'Unsure' && result.dispositions.every(({ mayQueue }) => mayQueue);
  return {
    fingerprint,
    from: shown('from'),
    subject: shown('subject'),
    messageId: shown('message-id').slice(0, MESSAGE_ID_CHARS),
    signals: task.signals,
    result,
    hasFailed,
    example: isQueued ? example : undefined,
  };
}
