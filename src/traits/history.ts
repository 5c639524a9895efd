// Traits that compare a message's sender with the mail that a site has labelled. A From field is only a claim,
// so they can count against a message, and never for it.
import type { Label } from '../message/example.ts';
import { type Hash, hashOf } from '../tokens/hash.ts';
import type { Appearance } from './appearance.ts';
import { quoted, type Trait } from './trait.ts';

/** Shorter names are shared by chance. */
const SHORTEST_NAME = 5;

/** The keys under which a message's sender is remembered. Each has a space, which no feature has. */
export interface SenderKeys {
  /** Mail that forges an address links elsewhere, so it does not spoil the record of the real sender. */
  address: Hash;
  name?: Hash;
  nameAtSite?: Hash;
}

/** What the site's labels say of a key: ham if any of them does, spam if all do, and else nothing. */
export type SenderRecord = (key: Hash) => Label | undefined;

export const SENT_ONLY_SPAM = 0;
const BORROWED_NAME = 1;

export const HISTORY_TRAITS: Omit<Trait, 'holds'>[] = [
  {
    name: 'sent-only-spam',
    sign: 'spam',
    says: () => 'Mail from this address has been labelled spam.',
  },
  {
    name: 'borrowed-name',
    sign: 'spam',
    says: ({ sender }) =>
      `Good mail from ${quoted(sender.name)} has come before, but never from ${sender.host.site || 'this address'}.`,
  },
];

export function senderKeysOf(mail: Appearance): SenderKeys {
  const { words, host } = mail.sender;
  // Messages without an address have no sender in common.
  const address = mail.sender.address || mail.subject;
  const letters = words.join('');
  const isNamed = letters.length >= SHORTEST_NAME;
  return {
    address: hashOf(`address ${address} ${mail.linksToSender}`),
    name: isNamed ? hashOf(`name ${letters}`) : undefined,
    nameAtSite: isNamed ? hashOf(`name ${letters} ${host.site}`) : undefined,
  };
}

/** The keys that a label is recorded under. Of spam, the name says nothing. */
export function keysToRecord({ address, name, nameAtSite }: SenderKeys, label: Label): Hash[] {
  return label === 'ham' && name && nameAtSite ? [address, name, nameAtSite] : [address];
}

export function historyTraits({ address, name, nameAtSite }: SenderKeys, record: SenderRecord): number[] {
  const numbers = record(address) === 'spam' ? [SENT_ONLY_SPAM] : [];
  if (name && nameAtSite && record(name) && !record(nameAtSite)) numbers.push(BORROWED_NAME);
  return numbers;
}
