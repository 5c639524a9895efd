// Traits of where a message's links lead.
import { posesAs } from '../message/links.ts';
import { type Appearance, coverage, mentions, type WebLink } from './appearance.ts';
import { hamSign, spamSign, type Trait } from './trait.ts';

/** A newsletter has more, and one odd link among them says little. */
const FEW_TARGETS = 8;
const PRIVATE_ADDRESS = /^(10|127|192\.168|172\.(1[6-9]|2\d|3[01]))\./;

/** Tracking makes any number of different links, so they count only where the sender shows who it is. */
function hasOwnPages(mail: Appearance, least: number): boolean {
  return mail.targets >= least && (mail.goesByDomain || mail.linksToSender);
}

function isNamed({ links, sender, letters }: Appearance): boolean {
  const owners = new Set(links.map(({ host }) => host.owner));
  return [...owners].some((owner) => mentions(letters, owner) || coverage(sender, owner) >= 0.6);
}

/** A trait of any one link. The sentence names the first link that has it. */
function anyLink(
  name: string,
  has: (link: WebLink, mail: Appearance) => boolean,
  says: (link: WebLink) => string,
): Trait {
  const first = (mail: Appearance): WebLink | undefined => mail.links.find((link) => has(link, mail));
  return spamSign(
    name,
    (mail) => first(mail) !== undefined,
    (mail) => says(first(mail) as WebLink),
  );
}

function everyLink(name: string, has: (link: WebLink) => boolean, says: string): Trait {
  return spamSign(name, ({ isMailing, links }) => isMailing && links.every(has), says);
}

function samePages({ targets }: Appearance): string {
  if (targets > 3) return 'Many of its links lead to the same pages.';
  return `Everything that can be clicked in it leads to ${targets === 1 ? 'one page' : `just ${targets} pages`}.`;
}

export const LINK_TRAITS: Trait[] = [
  hamSign(
    'links-to-sender',
    (mail) => mail.goesByDomain && mail.linksToSender,
    ({ sender }) => `Its links lead to the sender's own domain, ${sender.host.site}.`,
  ),
  spamSign(
    'links-lead-elsewhere',
    (mail) => mail.isMailing && !mail.linksToSender && !hasOwnPages(mail, 5),
    ({ links }) =>
      `None of its links leads to the sender's domain; the first leads to ${links[0].host.site}.`,
    ['links-to-sender'],
  ),
  hamSign('links-to-named-site', isNamed, "It links to a site that its text or its sender's name mentions."),
  hamSign(
    'several-links',
    (mail) => hasOwnPages(mail, 5),
    'Its links lead to many different pages, as in a real newsletter or notice.',
  ),
  hamSign(
    'many-links',
    (mail) => hasOwnPages(mail, 10),
    'Its links lead to many different pages, as in a real newsletter or notice.',
  ),
  spamSign('few-links', ({ isMailing, targets }) => isMailing && targets <= 3, samePages),
  spamSign(
    'repeated-link',
    ({ links, targets }) => links.length >= 3 && 2 * targets <= links.length,
    samePages,
  ),
  anyLink(
    'link-to-shared-hosting',
    ({ host }) => host.isShared,
    ({ host }) => `A link leads to ${host.name}, at a hosting service where anyone can put up a page.`,
  ),
  anyLink(
    'link-to-ip-address',
    ({ host }) => host.isAddress && !PRIVATE_ADDRESS.test(host.name),
    ({ host }) => `A link leads to a bare IP address, ${host.name}.`,
  ),
  anyLink(
    'link-to-new-top-level-domain',
    ({ host }, { targets, sender }) =>
      host.hasNewSuffix && targets < FEW_TARGETS && coverage(sender, host.owner) < 0.9,
    ({ host }) => `A link leads to ${host.site}, under one of the newer top-level domains.`,
  ),
  anyLink(
    'shortened-link',
    ({ host, target }, { isMailing, targets }) =>
      isMailing &&
      targets < FEW_TARGETS &&
      host.name.length <= 8 &&
      /^https?:\/\/[^/]+\/(?=\w*[A-Z\d])\w{4,12}$/.test(target),
    ({ host }) => `A link is shortened, at ${host.name}, which hides where it leads.`,
  ),
  anyLink(
    'code-in-link',
    ({ target }) => /#(?=[^A-Z#]{0,200}[A-Z])[^#]{20}/.test(target),
    () => 'A link carries a long code that only a script on the page can read.',
  ),
  anyLink(
    'address-in-link',
    ({ target }, { targets }) => targets < FEW_TARGETS && /\w@\w/.test(target),
    () => 'A link has a mail address in it.',
  ),
  anyLink(
    'posing-link',
    ({ host, text }, { sender, targets }) =>
      targets < FEW_TARGETS &&
      host.site !== sender.host.site &&
      !!posesAs(host.name, text) &&
      !text.includes(sender.host.site),
    ({ host, text }) => `A link that reads ${posesAs(host.name, text)} leads to ${host.site}.`,
  ),
  everyLink(
    'unencrypted-links',
    ({ target }) => /^\s*http:/i.test(target),
    'All its links use unencrypted http.',
  ),
  everyLink(
    'bare-domain-links',
    ({ host }) => host.subdomain === '',
    'All its links lead to bare domains, with no "www" or the like in front.',
  ),
];
