// Traits of the subject and of the other header fields.
import { type Appearance, addressIn, hostIn, REPLY } from './appearance.ts';
import { isDisguised, isJumbled, isLocalName, swapsIAndL } from './spelling.ts';
import { hamSign, namely, spamSign, type Trait } from './trait.ts';

/** Without a date it is an excerpt or a draft, and a field that it lacks says nothing. */
function lacks({ field }: Appearance, name: string): boolean {
  return field('date') !== '' && field(name) === '';
}

export const HEADER_TRAITS: Trait[] = [
  spamSign(
    'disguised-subject',
    ({ subject }) => isDisguised(subject) || swapsIAndL(subject),
    'Its subject is written in look-alike or invisible letters.',
  ),
  spamSign(
    'random-tag',
    ({ sender, subject }) => (`${sender.name} ${subject}`.match(/\w{5,}/g) ?? []).some(isJumbled),
    "Its subject or its sender's name carries a random code.",
  ),
  spamSign(
    'address-in-subject',
    ({ subject }) => /(?<![<\w.+-])[\w.+-]+@\w/.test(subject),
    'Its subject has a mail address in it.',
  ),
  spamSign(
    'capital-subject',
    ({ subject }) => subject.length > 8 && /[A-Z]{4}/.test(subject) && !/[\p{Ll}\p{Lo}]/u.test(subject),
    'Its subject is all in capitals.',
  ),
  spamSign(
    'stray-punctuation',
    ({ subject }) => /^\s*(?:[,;.*^~_>-]|#\D)/.test(subject),
    'Its subject starts with stray punctuation.',
  ),
  hamSign(
    'quoting-reply',
    ({ subject, quotes }) => quotes && REPLY.test(subject),
    'It quotes the message that it answers.',
  ),
  hamSign(
    'threaded-reply',
    ({ field, quotes }) => quotes && field('in-reply-to') !== '',
    'It quotes the message that it answers.',
  ),
  spamSign(
    'false-reply',
    ({ subject, isMailing, field }) => isMailing && REPLY.test(subject) && field('in-reply-to') === '',
    'Its subject claims a reply, but it quotes nothing.',
  ),
  spamSign(
    'replies-go-elsewhere',
    ({ field, sender, isAnonymous, quotes }) =>
      !quotes &&
      field('reply-to') !== '' &&
      field('list-id') === '' &&
      isAnonymous &&
      hostIn(field('reply-to')).site !== sender.host.site,
    ({ field }) => `Replies go to another domain${namely(hostIn(field('reply-to')).site)}.`,
  ),
  spamSign(
    'hidden-recipients',
    (mail) => {
      const to = addressIn(mail.field('to'));
      if (isLocalName(to)) return false;
      return (
        lacks(mail, 'to') || (to !== '' && (to === mail.sender.address || !mail.field('to').includes('@')))
      );
    },
    'It does not say whom it was sent to.',
  ),
  hamSign(
    'unsubscribe-field',
    ({ field, goesByDomain }) => goesByDomain && field('list-unsubscribe') !== '',
    'It offers the standard way to unsubscribe.',
  ),
  spamSign(
    'no-unsubscribe-field',
    (mail) => lacks(mail, 'list-unsubscribe') && !mail.quotes && /unsubscribe|optout/.test(mail.letters),
    'It speaks of unsubscribing, but lacks the standard header for that.',
  ),
];
