// What a message's header tells of how it came to lie in a folder. It is pure.
import { createHash } from 'node:crypto';
import { type Example, fieldValue } from '../message/example.ts';
import type { Band } from '../scoring/scorer.ts';
import type { Sighting } from './folder.ts';

/** What tells two deliveries of one message apart, and stays as it is when a person moves one. */
const DELIVERY_FIELDS = ['x-bogosity', 'received', 'delivered-to'];
const IDENTITY_FIELDS = [...DELIVERY_FIELDS, 'message-id', 'date', 'from', 'subject'];
const ACCUSING_FIELDS = ['x-spam', 'x-spam-flag', 'x-spam-status'];

/** Every field that `evidenceOf` reads. */
export const EVIDENCE_FIELDS = [...IDENTITY_FIELDS, ...ACCUSING_FIELDS];

/** bogofilter wrote Yes and No before it had three bands. */
const BANDS = new Map<string, Band>([
  ['spam', 'Spam'],
  ['yes', 'Spam'],
  ['ham', 'Ham'],
  ['no', 'Ham'],
  ['unsure', 'Unsure'],
]);

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 16);
}

function isFrom(example: Example, user: string): boolean {
  const from = fieldValue(example, 'from').toLowerCase();
  const address = from.slice(from.lastIndexOf('<') + 1).split(/[\s>]/)[0];
  return [address, address.split('@')[0]].includes(user.toLowerCase());
}

/** `content` is anything that differs between two bodies. */
export function evidenceOf(
  example: Example,
  content: string,
  user: string,
): Pick<Sighting, 'id' | 'verdict' | 'accused' | 'outgoing'> {
  const identity = IDENTITY_FIELDS.map((name) => fieldValue(example, name).replace(/\s/g, ''));
  // The topmost field is ours: any below it came with the message.
  const [band] = fieldValue(example, 'x-bogosity').toLowerCase().split(/\W/, 1);
  return {
    id: shortHash([content, ...identity].join('\n')),
    verdict: BANDS.get(band),
    accused: ACCUSING_FIELDS.some((name) => /^(yes|true)\b/i.test(fieldValue(example, name))),
    outgoing: !DELIVERY_FIELDS.some((name) => fieldValue(example, name)) && isFrom(example, user),
  };
}
