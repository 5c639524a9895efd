import { expect, test } from 'vitest';
import { TRAITS } from '../../../src/traits/traits.ts';
import { message, traitsOf } from './messages.ts';

const PROSE = 'Thank you for your order, which should reach you before the weekend. '.repeat(5);
const OTHER_PROSE = 'Gentle waves rolled over quiet beaches while seagulls circled above.';

const link = (target, text = 'Open') => `<a href="${target}">${text}</a> `;
const image = (source, description = '') => `<img src="${source}" alt="${description}">`;
const pages = (count, host = 'www.example.co.uk') =>
  Array.from({ length: count }, (_, page) => link(`https://${host}/page/${page}`)).join('');

/** Mailings: one that goes by the name of its domain, and one that does not. */
const shop = (html = pages(1), more = {}) => ({
  from: 'Example <shop@example.co.uk>',
  html: `<p>${PROSE}</p>${html}`,
  ...more,
});
const stranger = (html, more = {}) => shop(html, { from: 'Harbour Bank <desk@example.com>', ...more });

const from = (field) => ({ from: field });
const subject = (field) => ({ subject: field });
const linkingTo = (target, text) => stranger(link(target, text));
const QUOTING = 'Yes.\n\n> Shall we meet?\n';
const ELSEWHERE = 'Desk <desk@example.net>';
const UNSUBSCRIBE = { 'list-unsubscribe': '<https://www.example.co.uk/leave>' };

/** For each trait: a message that has it, a near miss, and what its sentence must name, if anything. */
const CASES = {
  'sent-only-spam': [
    { earlier: [['spam', {}]] },
    {
      earlier: [
        ['spam', {}],
        ['ham', {}],
      ],
    },
  ],
  'borrowed-name': [
    {
      ...from('Harbour Bank <desk@example.com>'),
      earlier: [['ham', from('Harbour Bank <desk@example.co.uk>')]],
    },
    {
      ...from('Harbour Bank <news@mail.example.co.uk>'),
      earlier: [['ham', from('Harbour Bank <desk@example.co.uk>')]],
    },
    /Harbour Bank.*example\.com/,
  ],

  'name-fits-domain': [
    from('Example Ltd <desk@exampleshop.co.uk>'),
    from('Example Ltd <desk@example.harbourshop.co.uk>'),
    /Example Ltd.* exampleshop\.co\.uk/,
  ],
  'name-is-domain': [
    from('Example Shop <desk@example-shop.co.uk>'),
    from('Example <desk@example-shop.co.uk>'),
  ],
  'text-names-domain': [
    { plain: 'Greetings from all at Example.' },
    { plain: 'Write to ann@example.org.' },
    /example\.org/,
  ],
  'name-unrelated-to-domain': [stranger(), shop(), /Harbour Bank.*example\.com/],
  'own-subdomain': [from('Example <desk@mail.example.co.uk>'), from('Example <desk@example.co.uk>')],
  'role-address': [from('Example <no-reply@example.org>'), from('Harbour Bank <no-reply@example.org>')],
  'malformed-sender': [from('Harbour Bank, <desk@example.org>'), from('"Lee, Ann" <ann@example.org>')],
  'new-top-level-domain': [from('ann@example.top'), from('ann@top.example.co.uk'), /example\.top/],
  'shared-hosting-sender': [
    from('ann@example.firebaseapp.com'),
    from('ann@firebaseapp.example.com'),
    /example\.firebaseapp\.com/,
  ],
  'random-domain': [
    from('ann@xkqzvbtw.example.org'),
    from('ann@northwest.example.org'),
    /xkqzvbtw\.example\.org/,
  ],
  'numbered-domain': [from('ann@example365.org'), from('ann@mail365.example.org'), /example365\.org/],
  'generated-mailbox': [from('xkqzvbtw83920174@example.org'), from('ann+83920174@example.org')],
  'disguised-name': [from('H\u0430rbour Bank <desk@example.org>'), from('Анна Ли <ann@example.org>')],
  'decorated-name': [
    from('★ Harbour Bank ★ <desk@example.org>'),
    from('Zoë O’Neill & Co. <zoe@example.org>'),
  ],
  'joined-name': [from('Harbour_Bank_Desk <desk@example.org>'), from('Mary-Ann Lee <ann@example.org>')],
  'padded-name': [
    from(`"Harbour Bank${' '.repeat(40)}" <desk@example.org>`),
    from('Ann Lee  <ann@example.org>'),
  ],

  'disguised-subject': [subject('lmportant notice'), subject('Important notice')],
  'random-tag': [subject('Your parcel xKQz7Rw2p'), subject('Your parcel 20260303')],
  'address-in-subject': [subject('A prize for bob@example.net'), subject('Lunch @ noon')],
  'capital-subject': [subject('CLAIM YOUR PRIZE'), subject('URGENT: lunch has moved')],
  'stray-punctuation': [subject(', your prize is waiting'), subject('[club] Lunch on Friday')],
  'quoting-reply': [{ subject: '[club] Re: Lunch', plain: QUOTING }, subject('[club] Re: Lunch')],
  'threaded-reply': [
    { 'in-reply-to': '<1@example.net>', plain: QUOTING },
    { 'in-reply-to': '<1@example.net>' },
  ],
  'false-reply': [
    stranger(pages(1), subject('Re: your order')),
    stranger(`${pages(1)}<blockquote>Where is it?</blockquote>`, subject('Re: your order')),
  ],
  'replies-go-elsewhere': [
    { 'reply-to': ELSEWHERE },
    { 'reply-to': ELSEWHERE, 'list-id': '<club.example.net>' },
    /example\.net/,
  ],
  'hidden-recipients': [{ to: undefined }, { to: undefined, date: undefined }],
  'unsubscribe-field': [shop(pages(1), UNSUBSCRIBE), stranger(pages(1), UNSUBSCRIBE)],
  'no-unsubscribe-field': [shop('Unsubscribe here.'), shop('Unsubscribe here.', UNSUBSCRIBE)],

  'links-to-sender': [shop(), shop(pages(1, 'example.harbour.co.uk')), / example\.co\.uk/],
  'links-lead-elsewhere': [stranger(), stranger(pages(1) + pages(1, 'www.example.com')), / example\.co\.uk/],
  'links-to-named-site': [
    linkingTo('https://www.example.net/', 'Visit Example'),
    linkingTo('https://www.example.net/', 'Visit us'),
  ],
  'several-links': [shop(pages(5)), shop(pages(4))],
  'many-links': [shop(pages(10)), shop(pages(9))],
  'few-links': [stranger(pages(3)), stranger(pages(4))],
  'repeated-link': [stranger(pages(1).repeat(3)), stranger(pages(1) + pages(2))],
  'link-to-shared-hosting': [
    linkingTo('https://example.pages.dev/'),
    linkingTo('https://pages.example.dev/'),
    /example\.pages\.dev/,
  ],
  'link-to-ip-address': [
    linkingTo('https://203.0.113.7/a'),
    linkingTo('https://203.0.113.7.example.net/a'),
    /203\.0\.113\.7/,
  ],
  'link-to-new-top-level-domain': [
    stranger(pages(7, 'www.example.top')),
    stranger(pages(8, 'www.example.top')),
    /example\.top/,
  ],
  'shortened-link': [linkingTo('https://ex.test/a7Kq2'), linkingTo('https://ex.test/about'), /ex\.test/],
  'code-in-link': [
    linkingTo('https://www.example.net/a#Ym9iQGV4YW1wbGUubmV0Cg93kQ7x'),
    linkingTo('https://www.example.net/a#prices'),
  ],
  'address-in-link': [
    linkingTo('https://www.example.net/?to=bob@example.net'),
    stranger(pages(1) + link('mailto:bob@example.net')),
  ],
  'posing-link': [
    linkingTo('https://www.example.net/', 'www.example.co.uk'),
    linkingTo('https://click.example.co.uk/', 'www.example.co.uk'),
    /www\.example\.co\.uk.* example\.net/,
  ],
  'unencrypted-links': [
    linkingTo('http://www.example.net/'),
    stranger(link('http://www.example.net/') + pages(1)),
  ],
  'bare-domain-links': [stranger(pages(1, 'example.co.uk')), stranger(pages(1, 'www.example.co.uk'))],

  'little-text': [
    stranger('', { html: pages(1) + image('https://www.example.net/a.png') }),
    stranger('', { html: '<p>See you at noon.</p>' }),
  ],
  'plain-version-agrees': [shop('', { plain: PROSE }), shop('', { plain: OTHER_PROSE })],
  'plain-version-differs': [shop('', { plain: OTHER_PROSE }), shop('', { plain: '\n' })],
  'described-images': [
    shop(['Hat', 'Coat', 'Boots'].map((name) => image(`https://www.example.net/${name}.png`, name)).join('')),
    shop(['Hat', 'Coat', ' '].map((name) => image('https://www.example.net/a.png', name)).join('')),
  ],
  'own-images': [
    shop(image('https://img.example.co.uk/a.png')),
    shop(image('https://img.example.net/a.png')),
  ],
  'own-copyright': [shop('© 2026 Example Ltd'), shop('© 2026 Harbour Bank')],
  'borrowed-copyright': [stranger('Copyright 2026 Harbour Bank'), stranger('Copyright 2026 Example Ltd')],
  'privacy-link': [
    linkingTo('https://www.example.net/a', 'Datenschutz'),
    stranger(`We value your privacy. ${pages(1)}`),
  ],
  millions: [{ plain: 'I hold $12,500,000 for you.' }, { plain: 'I hold $12,500 for you.' }],
  'active-attachment': [{ file: 'invoice.pdf.html' }, { file: 'invoice.html.pdf' }],
};

function sentencesOf({ earlier = [], ...parts }) {
  return traitsOf(
    message(parts),
    earlier.map(([label, one]) => [label, message(one)]),
  );
}

test('there is a case for every trait, and no two traits share a name', () => {
  expect(Object.keys(CASES).sort()).toEqual(TRAITS.map(({ name }) => name).sort());
});

test('a plain note from a person has no trait', () => {
  expect(sentencesOf({})).toEqual({});
});

test.each(Object.entries(CASES))(
  '%s holds for its case, and not for the near miss',
  (name, [has, nearMiss, names]) => {
    const sentence = sentencesOf(has)[name];
    expect(sentence).toMatch(/^[A-Z].*\.$/);
    if (names) expect(sentence).toMatch(names);
    expect(sentencesOf(nearMiss)).not.toHaveProperty(name);
  },
);

test('spam that forges an address does not spoil the record of the real sender', () => {
  const forged = shop(pages(1, 'www.example.net'));
  const earlier = [['spam', forged]];
  expect(sentencesOf({ ...forged, earlier })).toHaveProperty('sent-only-spam');
  expect(sentencesOf({ ...shop(), earlier })).not.toHaveProperty('sent-only-spam');
});
