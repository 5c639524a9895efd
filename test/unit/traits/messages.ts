// Small messages for the traits' tests. Each starts as a plain note from a person, which has no trait.
import { Senders } from '../../../src/scoring/margin/senders.ts';
import { analyse } from '../../../src/tokens/tokenize.ts';
import { historyTraits, senderKeysOf } from '../../../src/traits/history.ts';
import { ownTraits, TRAITS } from '../../../src/traits/traits.ts';

const FIELDS = {
  from: 'Ann Lee <ann@example.org>',
  to: 'bob@example.net',
  date: 'Tue, 3 Mar 2026 10:00:00 +0000',
  subject: 'Lunch on Friday',
};

function part(type, text, name = '') {
  return { type, text, name, charset: 'utf-8', encoding: '' };
}

/** Any other key is a header field, and a field that is undefined is left out. */
export function message({ html, plain = html ? undefined : 'See you at noon.', file, ...fields }) {
  return {
    fields: Object.entries({ ...FIELDS, ...fields }).filter(([, value]) => value !== undefined),
    parts: [
      plain !== undefined && part('text/plain', plain),
      html !== undefined && part('text/html', html),
      file !== undefined && part('application/octet-stream', '', file),
    ].filter(Boolean),
  };
}

/** The sentence for each trait that an example has, by name. `earlier` is the labelled mail, as [label, example]. */
export function traitsOf(example, earlier = []) {
  const senders = new Senders(
    earlier.map(([label, one]) => ({ label, senderKeys: senderKeysOf(analyse(one).mail) })),
  );
  const { mail } = analyse(example);
  const numbers = [...historyTraits(senderKeysOf(mail), senders.record), ...ownTraits(mail)];
  return Object.fromEntries(numbers.map((number) => [TRAITS[number].name, TRAITS[number].says(mail)]));
}
