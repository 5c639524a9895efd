// Search by sender, recipient and subject. Pure.
import type { Waiting } from '../store/tables.ts';

type Searched = Pick<Waiting, 'from' | 'subject' | 'envelope'>;

const PLACES: Record<string, (mail: Searched) => string> = {
  from: ({ from, envelope }) => `${from} ${envelope.from}`,
  to: ({ envelope }) => envelope.to.join(' '),
  subject: ({ subject }) => subject,
  anywhere: (mail) => `${PLACES.from(mail)} ${PLACES.to(mail)} ${mail.subject}`,
};

/** A test for mail that has every word of the search. `from:`, `to:` or `subject:` says where a word must be. */
export function matching(search: string): (mail: Searched) => boolean {
  const terms = [...search.toLowerCase().matchAll(/(?:(from|to|subject):\s*)?(?:"([^"]*)"?|(\S+))/g)].map(
    ([, place = 'anywhere', phrase, word]) => ({ textOf: PLACES[place], wanted: phrase ?? word }),
  );
  return (mail) => terms.every(({ textOf, wanted }) => textOf(mail).toLowerCase().includes(wanted));
}
