// Traits of the From field.
import { coverage, type Sender } from './appearance.ts';
import { isDisguised, isLocalName, looksRandom, swapsIAndL } from './spelling.ts';
import { hamSign, namely, quoted, spamSign, type Trait } from './trait.ts';

const ONE_ADDRESS = /^[^\s@<>,]+@[\p{L}\p{M}\d.-]+$/u;
const ROLE =
  /^(no[-_.]?reply|info|hello|news(letters?)?|support|contact|notifications?|team|orders?|service)$/i;

/** Initials and short brands look like anything. */
const SHORT_NAME = 3;

/** A mailbox that is named after its owner may be long and hard to say, and end in a year. */
function isGenerated(sender: Sender): boolean {
  const { mailbox } = sender;
  return (
    /\d{5}/.test(mailbox) ||
    ((mailbox.length > 24 || looksRandom(mailbox)) && coverage(sender, mailbox) < 0.5)
  );
}

/** It has more than letters, digits and the punctuation of names. A character that could not be decoded says nothing. */
function isDecorated(name: string): boolean {
  // Most names are spared the Unicode classes, which are slow to load.
  if (/^[\w .,'-]*$/.test(name)) return false;
  return /[^\p{L}\p{M}\p{N}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\s\u30fb\u200c.,'"&<>@:|+\u00ae\u2122\u00a9/\\_\ufffd\u2013\u2014-]/u.test(
    name,
  );
}

export const SENDER_TRAITS: Trait[] = [
  hamSign(
    'name-fits-domain',
    ({ nameCovers }) => nameCovers >= 0.4,
    ({ sender }) =>
      `The name ${quoted(sender.name)} fits the domain that it comes from, ${sender.host.site}.`,
  ),
  hamSign(
    'name-is-domain',
    ({ nameCovers }) => nameCovers >= 0.9,
    ({ sender }) =>
      `The name ${quoted(sender.name)} fits the domain that it comes from, ${sender.host.site}.`,
  ),
  hamSign(
    'text-names-domain',
    ({ textNamesSender }) => textNamesSender,
    ({ sender }) => `Its text mentions the name of the domain that it comes from, ${sender.host.site}.`,
  ),
  spamSign(
    'name-unrelated-to-domain',
    ({ sender, isAnonymous, isMailing }) => isMailing && isAnonymous && sender.name !== '',
    ({ sender }) =>
      `The name says ${quoted(sender.name)}, but it comes from an unrelated domain${namely(sender.host.site)}.`,
    ['name-fits-domain', 'name-is-domain', 'text-names-domain'],
  ),
  hamSign(
    'own-subdomain',
    ({ sender, goesByDomain }) => goesByDomain && sender.host.subdomain !== '',
    ({ sender }) =>
      `It comes from a subdomain of its own, ${sender.host.name}, as established senders' mail often does.`,
  ),
  hamSign(
    'role-address',
    ({ sender, goesByDomain }) => goesByDomain && ROLE.test(sender.mailbox),
    ({ sender }) => `It comes from a usual service address, ${sender.mailbox}@, at its own domain.`,
  ),
  spamSign(
    'malformed-sender',
    ({ sender: { field, address, host } }) =>
      !isLocalName(address) &&
      (!ONE_ADDRESS.test(address) ||
        !host.name.includes('.') ||
        /<.*<|,[\s(_]{0,9}</.test(field.replace(/^"[^"]*"/, ''))),
    'Its From field is not one proper address.',
  ),
  spamSign(
    'new-top-level-domain',
    ({ sender, nameCovers }) => sender.host.hasNewSuffix && nameCovers < 0.9,
    ({ sender }) => `It comes from ${sender.host.site}, under one of the newer top-level domains.`,
  ),
  spamSign(
    'shared-hosting-sender',
    ({ sender }) => sender.host.isShared,
    ({ sender }) => `It comes from ${sender.host.site}, a name that anyone can take at a hosting service.`,
  ),
  spamSign(
    'random-domain',
    ({ sender: { host }, isAnonymous }) =>
      isAnonymous && host.owner.length > SHORT_NAME && looksRandom(host.name),
    ({ sender }) => `The domain that it comes from, ${sender.host.name}, looks like random letters.`,
  ),
  spamSign(
    'numbered-domain',
    ({ sender: { host }, isAnonymous }) =>
      isAnonymous && host.owner.length > SHORT_NAME && /\d/.test(host.owner),
    ({ sender }) => `The domain that it comes from, ${sender.host.site}, has a number in its name.`,
  ),
  spamSign(
    'generated-mailbox',
    ({ sender, isAnonymous }) => isAnonymous && isGenerated(sender),
    ({ sender }) => `The sender's address, ${quoted(sender.address)}, looks as if a program had made it up.`,
  ),
  spamSign(
    'disguised-name',
    ({ sender }) => isDisguised(sender.name) || swapsIAndL(sender.name),
    "The sender's name is written in look-alike or invisible letters.",
  ),
  spamSign(
    'decorated-name',
    ({ sender }) => isDecorated(sender.name),
    "The sender's name is decorated with symbols.",
  ),
  spamSign(
    'joined-name',
    ({ sender: { name } }) =>
      /[_.-]/.test(name) &&
      !name.includes('@') &&
      /\p{Lu}\p{L}*_|_\p{Lu}|^\p{L}{2,}(?:[.-]\p{L}{2,}){2}/u.test(name),
    "The words of the sender's name are joined by punctuation.",
  ),
  spamSign(
    'padded-name',
    ({ sender }) => /\S {4}/.test(sender.field),
    "The sender's name is padded with spaces, which pushes the address out of sight.",
  ),
];
