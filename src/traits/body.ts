// Traits of a message's text, images and attachments.
import type { Appearance } from './appearance.ts';
import { lettersOf } from './spelling.ts';
import { hamSign, spamSign, type Trait } from './trait.ts';

const RUNS_CODE = /\.(s?html?|svg|exe|js|iso|img|lnk|scr|vbs|bat|hta)$/i;

function isShort({ text }: Appearance, length: number): boolean {
  let seen = 0;
  for (let at = 0; at < text.length && seen < length; at++) if (text.charCodeAt(at) > 0x20) seen++;
  return seen < length;
}

function copyrightHolder({ text }: Appearance): string | undefined {
  return /(?:\u00a9|copyright)(.{0,80})/is.exec(text)?.[1];
}

export const BODY_TRAITS: Trait[] = [
  spamSign(
    'little-text',
    (mail) => (mail.isMailing || mail.images.length > 0) && isShort(mail, 200),
    'It has links or pictures, and next to no text.',
  ),
  hamSign(
    'plain-version-agrees',
    ({ agreement }) => (agreement ?? 0) >= 0.6,
    'Its plain-text version matches its HTML.',
  ),
  spamSign(
    'plain-version-differs',
    ({ agreement }) => (agreement ?? 1) < 0.2,
    'Its plain-text version does not match its HTML.',
  ),
  hamSign(
    'described-images',
    ({ images }) => images.filter(({ text }) => text.trim() !== '').length >= 3,
    'Its pictures have descriptions, as in carefully made mail.',
  ),
  hamSign(
    'own-images',
    ({ images, sender, goesByDomain }) =>
      goesByDomain && images.some(({ host }) => host.site === sender.host.site),
    "Its pictures come from the sender's own domain.",
  ),
  hamSign(
    'own-copyright',
    (mail) =>
      mail.goesByDomain && lettersOf(copyrightHolder(mail) ?? '').includes(lettersOf(mail.sender.host.owner)),
    "Its copyright notice names the owner of the sender's domain.",
  ),
  spamSign(
    'borrowed-copyright',
    (mail) => mail.isAnonymous && copyrightHolder(mail) !== undefined,
    'It has a copyright notice, but does not go by the name of the domain that it comes from.',
  ),
  hamSign(
    'privacy-link',
    ({ links }) => links.some(({ text }) => /privac|datenschutz|confidentialit|preferences/i.test(text)),
    'It links to a privacy policy or to mail preferences.',
  ),
  spamSign(
    'millions',
    ({ text, links, quotes }) =>
      links.length === 0 &&
      !quotes &&
      /mill?i[o\u00f3]n|[$\u20ac\u00a3] ?\d{1,3}[,.]\d{3}[,.]000/i.test(text),
    'It speaks of millions, as advance-fee letters do.',
  ),
  spamSign(
    'active-attachment',
    ({ attachments }) => attachments.some(({ name }) => RUNS_CODE.test(name)),
    'It has an attachment of a kind that can run code.',
  ),
];
