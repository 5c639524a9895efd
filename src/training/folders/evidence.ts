// What a message's header tells of how it got into a folder, and which delivery it is. It is pure.
import { createHash } from 'node:crypto';
import { deliveredVerdict } from '../../filter/x-bogosity.ts';
import { type Example, fieldValue } from '../../message/example.ts';
import type { Band } from '../../scoring/scorer.ts';

export interface Evidence {
  /** The same wherever this delivery is moved. Another delivery of the same message has another. */
  id: string;
  /** The id that release 1.0 stored. It changes when a client rewrites the message. */
  exactId: string;
  verdict: Band | undefined;
  /** Whether another filter called it spam. */
  flaggedSpam: boolean;
  /** Whether the folder's owner wrote it. */
  outgoing: boolean;
}

/** What tells two deliveries of one message apart, and stays as it is when a person moves one. */
const DELIVERY_FIELDS = ['x-bogosity', 'received', 'delivered-to'];
const IDENTITY_FIELDS = [...DELIVERY_FIELDS, 'message-id', 'date', 'from', 'subject'];
/** What is left of those when a client moves mail by writing it anew (APPEND), as Outlook and mbsync do. */
const LASTING_FIELDS = [...DELIVERY_FIELDS, 'message-id', 'subject'];
const SPAM_FLAG_FIELDS = ['x-spam', 'x-spam-flag', 'x-spam-status'];

/** Every field that `evidenceOf` reads. */
export const EVIDENCE_FIELDS = [...IDENTITY_FIELDS, ...SPAM_FLAG_FIELDS];

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 16);
}

function isFrom(example: Example, user: string): boolean {
  const from = fieldValue(example, 'from').toLowerCase();
  const address = from.slice(from.lastIndexOf('<') + 1).split(/[\s>]/)[0];
  return [address, address.split('@')[0]].includes(user.toLowerCase());
}

/** `content` is anything that differs between two bodies. */
export function evidenceOf(example: Example, content: string, user: string): Evidence {
  const values = (names: string[]): string[] =>
    names.map((name) => fieldValue(example, name).replace(/\s/g, ''));
  const exactId = shortHash([content, ...values(IDENTITY_FIELDS)].join('\n'));
  // The topmost Received is our own server's, with its queue id, so no sender can repeat it.
  const isIdentifiable = values(['received', 'message-id']).every(Boolean);
  return {
    id: isIdentifiable ? shortHash(values(LASTING_FIELDS).join('\n')) : exactId,
    exactId,
    verdict: deliveredVerdict(example).band,
    flaggedSpam: SPAM_FLAG_FIELDS.some((name) => /^(yes|true)\b/i.test(fieldValue(example, name))),
    outgoing: !DELIVERY_FIELDS.some((name) => fieldValue(example, name)) && isFrom(example, user),
  };
}
