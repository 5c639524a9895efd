// What hosts tell each other: deflated JSON. Whatever comes in is checked against these schemas before
// it is used, and `decode` throws where it does not fit. Its errors quote nothing of a record.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import * as v from 'valibot';
import { isWellOrdered, labelOf, OWN_MAIL } from '../store/entry.ts';
import type { Waiting } from '../store/tables.ts';

/** Several times what the largest example makes. */
const MOST_BYTES = 2 ** 23;
/** The last moment that a `Date` can hold. */
const END_OF_TIME = 8.64e15;
const MOST_REPEATS = 10_000;
/** RFC 5321 section 4.5.3.1.3, and Postfix's default `smtpd_recipient_limit`. */
const PATH_CHARS = 256;
const MOST_RECIPIENTS = 1000;

/** Cutting mail short can split a character. */
const text = v.pipe(
  v.string(),
  v.transform((value) => value.toWellFormed()),
);
export const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const time = v.pipe(v.number(), v.minValue(0), v.maxValue(END_OF_TIME));
const label = v.picklist(['spam', 'ham']);
const hex = (digits: number): v.GenericSchema<string> =>
  v.pipe(v.string(), v.regex(new RegExp(`^[0-9a-f]{${digits}}$`)));

const example = v.object({
  fields: v.array(v.strictTuple([text, text])),
  parts: v.array(v.object({ type: text, name: text, charset: text, encoding: text, text })),
  signals: v.optional(v.record(text, v.union([text, v.number(), v.boolean()]))),
});

const labelEvent = v.object({
  source: v.string(),
  user: v.string(),
  run: v.optional(hex(8)),
  forUser: v.optional(v.literal(true)),
  time,
  label: v.nullable(label),
});

const repeats = {
  count: v.pipe(count, v.minValue(1), v.maxValue(MOST_REPEATS)),
  label,
  run: v.optional(hex(8)),
};

const entry = v.pipe(
  v.object({
    decisions: v.array(labelEvent),
    clearedAt: v.union([time, v.literal(OWN_MAIL)]),
    storedAt: time,
    repeats: v.optional(v.object({ ...repeats, time, before: v.optional(v.object(repeats)) })),
  }),
  v.check((value) => isWellOrdered(value)),
);

const waiting = v.object({
  time,
  from: text,
  subject: text,
  spamicity: v.pipe(v.number(), v.minValue(0), v.maxValue(1)),
  envelope: v.object({ from: text, to: v.array(text), client: v.optional(text), helo: v.optional(text) }),
});

/** All that a host knows of one message. It has text exactly while it has a label or waits for review. */
export const messageRecord = v.pipe(
  v.looseObject({}),
  v.transform((record) => ({ ...record, entry: record.ledger ?? record.entry })),
  v.object({ entry, example: v.optional(example), waiting: v.optional(waiting) }),
  v.check((record) => {
    const isLabelled = labelOf(record.entry) !== undefined;
    if (isLabelled) return record.entry.storedAt > 0 && Boolean(record.example) && !record.waiting;
    return record.entry.storedAt === 0 && Boolean(record.example) === Boolean(record.waiting);
  }),
);

/** A message in a host's quarantine, without its text, or null once it has left. */
export const heldRecord = v.nullable(
  v.object({ ...waiting.entries, band: v.picklist(['Spam', 'Ham', 'Unsure']), fingerprint: hex(32) }),
);

/** Names the newest version of a document, whose content lies in `parts` records of that `host`. */
export const head = v.object({
  time,
  digest: hex(32),
  /** The digest of the first version. Two imports that differ in it only happen to share a name. */
  lineage: hex(32),
  host: hex(12),
  parts: count,
});

/** Says that a host is alive, and how far it has come. */
export const heartbeat = v.object({
  name: text,
  epoch: text,
  /** Differs between two daemons that take themselves for one host. */
  run: text,
  read: count,
  unsent: count,
  unread: count,
  /** In milliseconds. */
  lag: count,
});

/** A heartbeat that is repeated without being stored, with its place in the stream. */
export const echo = v.object({ ...heartbeat.entries, host: hex(12), place: count });

/** A request about held mail, to the host that holds it. */
export const question = v.object({
  action: v.picklist(['read', 'release', 'confirm', 'delete']),
  ids: v.pipe(v.array(hex(12)), v.minLength(1)),
  user: text,
});

export const answer = v.object({
  error: v.optional(text),
  example: v.optional(example),
  delivery: v.optional(
    v.object({
      accepted: v.array(text),
      refused: v.array(v.object({ recipient: text, reply: text })),
      unlabelled: v.optional(text),
    }),
  ),
});

export type MessageRecord = v.InferOutput<typeof messageRecord>;
export type Head = v.InferOutput<typeof head>;
export type Heartbeat = v.InferOutput<typeof heartbeat>;
export type Echo = v.InferOutput<typeof echo>;
export type Question = v.InferOutput<typeof question>;
export type Answer = v.InferOutput<typeof answer>;

export class BadRecord extends Error {}

/** The sender of a message decides how long its envelope is, and a record must fit in NATS's payload. */
export function trimmed<Listed extends Waiting>(listed: Listed): Listed {
  const { from, to, client, helo } = listed.envelope;
  const cut = (path: string): string => path.slice(0, PATH_CHARS);
  const envelope = {
    from: cut(from),
    to: to.slice(0, MOST_RECIPIENTS).map(cut),
    client,
    helo: helo && cut(helo),
  };
  return { ...listed, envelope };
}

export function encode(record: unknown): Buffer {
  return deflateRawSync(JSON.stringify(record), { level: 1 });
}

/**
 * Sends the entry as `ledger`, where format 1 had `entry`, so that a format 1 host skips the record until it is
 * upgraded. It would otherwise drop each label event's run, and send the event back as a second one.
 */
export function encodeMessage({ entry, ...text }: MessageRecord): Buffer {
  return encode({ ledger: entry, ...text });
}

export function checked<S extends v.GenericSchema>(schema: S, value: unknown): v.InferOutput<S> {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  throw new BadRecord(`${v.getDotPath(result.issues[0]) ?? 'its content'} is not valid`);
}

export function inflated(bytes: Uint8Array, most: number): string {
  try {
    return inflateRawSync(bytes, { maxOutputLength: most }).toString();
  } catch {
    throw new BadRecord('it is not deflated, or is too long');
  }
}

export function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw new BadRecord('it is not JSON');
  }
}

export function decode<S extends v.GenericSchema>(schema: S, bytes: Uint8Array): v.InferOutput<S> {
  return checked(schema, parsed(inflated(bytes, MOST_BYTES)));
}
