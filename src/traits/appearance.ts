// What a person would notice in a message: who it says it is from, what it says, and where it leads.
// Traits are questions about this. It reads a bounded part of any message.
import type { Example, Part } from '../message/example.ts';
import { laidOut, type Page } from '../message/html.ts';
import { referencesIn, webAddressOf } from '../message/links.ts';
import { type Host, hostNamed } from '../message/site.ts';
import { undisguise } from '../tokens/characters.ts';
import { lettersOf } from './spelling.ts';

const FIELD_CHARACTERS = 300;
const MOST_REFERENCES = 80;
const LAYOUT_TAGS = new Set(['table', 'img', 'center', 'h1', 'h2', 'h3', 'button', 'title']);
const SAMPLE_WORDS = 16;

export interface Sender {
  /** The whole From field. */
  field: string;
  /** The display name, or ''. */
  name: string;
  /** The letters of each of its words. */
  words: string[];
  address: string;
  /** The part before the `@`, without a `+` extension. */
  mailbox: string;
  host: Host;
}

export interface WebLink {
  target: string;
  /** What a reader clicks on, or an image's description. */
  text: string;
  host: Host;
  /** The start of its path. */
  path: string;
}

export interface Appearance {
  /** The start of a header field that the sender wrote, or ''. */
  field(name: string): string;
  sender: Sender;
  subject: string;
  isHtml: boolean;
  /** What a mail client shows: the HTML if there is any, or else the plain text. */
  text: string;
  /** The letters and digits of the text and of the images' descriptions, run together, without addresses. */
  letters: string;
  /** The share of the plain alternative's words that the HTML has too. Undefined unless there are both. */
  agreement: number | undefined;
  links: WebLink[];
  /** How many different addresses the links have. */
  targets: number;
  /** One of them leads to the sender's site. */
  linksToSender: boolean;
  images: WebLink[];
  attachments: Part[];
  /** It quotes an earlier message. */
  quotes: boolean;
  /** It is in HTML that no person typed, has links that were made to be clicked, and quotes nothing: it is no part of a conversation. */
  isMailing: boolean;
  /** The share of the sender's domain name that the display name accounts for. */
  nameCovers: number;
  /** The text or the subject mentions the sender's domain name as a word. */
  textNamesSender: boolean;
  /** Either of those: the message goes by the name of its domain. */
  goesByDomain: boolean;
  /** It does not, though its script would let it. */
  isAnonymous: boolean;
}

function upTo(text: string, end: string): string {
  const at = text.indexOf(end);
  return at < 0 ? text : text.slice(0, at);
}

/** A field's display name and address, as they are written. */
function nameAndAddress(field: string): { name: string; address: string } {
  const open = field.lastIndexOf('<');
  if (open >= 0) return { name: field.slice(0, open), address: upTo(field.slice(open + 1), '>') };
  const comment = field.indexOf('(');
  if (comment >= 0) return { name: upTo(field.slice(comment + 1), ')'), address: field.slice(0, comment) };
  return { name: '', address: field };
}

/** The address in a field, in lower case. */
export function addressIn(field: string): string {
  return nameAndAddress(field).address.trim().toLowerCase();
}

/** The host of that address. */
export function hostIn(field: string): Host {
  const { address } = nameAndAddress(field);
  const at = address.lastIndexOf('@');
  return hostNamed(at < 0 ? '' : address.slice(at + 1).trim());
}

function senderOf(field: string): Sender {
  const { name, address } = nameAndAddress(field);
  return {
    field,
    name: name.trim().replace(/^"(.*)"$/s, '$1'),
    words: undisguise(name)
      .split(/[\s,_-]+/)
      .map(lettersOf)
      .filter(Boolean),
    address: addressIn(field),
    mailbox: upTo(address.slice(0, Math.max(address.lastIndexOf('@'), 0)).trim(), '+'),
    host: hostIn(field),
  };
}

/** The share of a domain's name, such as `harbourbank`, that a display name or its initials account for. */
export function coverage({ words }: Sender, domainName: string): number {
  const wanted = lettersOf(domainName);
  if (wanted.length < 2) return 0;
  const initials = words.map((word) => word[0]).join('');
  if (words.includes(wanted) || initials.includes(wanted)) return 1;
  if (wanted.length > 2 && words.join('').includes(wanted)) return 1;
  const covered = [...new Set(words)].filter((word) => word.length > 2 && wanted.includes(word));
  return Math.min(1, covered.join('').length / wanted.length);
}

/** A shorter name would be found by chance. */
export function mentions(letters: string, domainName: string): boolean {
  const wanted = lettersOf(domainName);
  return wanted.length > 3 && letters.includes(wanted);
}

/** Only a name in Latin letters can be compared with a domain, and only with a domain in those. */
function canCompare({ name, words, host }: Sender): boolean {
  return !/xn--|[^ -~]/.test(host.site) && (words.length > 0 || !/\p{L}/u.test(name));
}

/** A person's mail program writes little but paragraphs and links, and adds a plain version. */
function isDesigned({ tags }: Page): boolean {
  return tags.some((tag) => LAYOUT_TAGS.has(tag));
}

/** A person pastes an address as it is. */
function isPasted({ target, text }: WebLink): boolean {
  return text.includes('.') && target.startsWith(text.trim());
}

function linksIn(pages: Page[]): { links: WebLink[]; images: WebLink[] } {
  const found = { links: [] as WebLink[], images: [] as WebLink[] };
  let left = MOST_REFERENCES;
  for (const page of pages) {
    for (const { target, text, isImage } of referencesIn(page)) {
      const address = webAddressOf(target);
      if (!address) continue;
      if (left-- === 0) return found;
      const link = {
        target,
        text: text.slice(0, FIELD_CHARACTERS),
        host: hostNamed(address.host),
        path: address.path,
      };
      (isImage ? found.images : found.links).push(link);
    }
  }
  return found;
}

function agreementOf(plain: string, letters: string): number | undefined {
  if (!/\S/.test(plain)) return undefined;
  const words = plain.slice(0, 2000).match(/(?<!\S)[a-z]{4,20}(?!\S)/gi) ?? [];
  const sample = words.slice(0, SAMPLE_WORDS);
  // A text in another script has no such words, and says nothing. One that is all but empty differs.
  if (sample.length < 3)
    return letters.length >= 100 && !/\p{L}{4}.{100}/su.test(plain.trim()) ? 0 : undefined;
  return sample.filter((word) => letters.includes(word.toLowerCase())).length / sample.length;
}

export const REPLY = /^(\[[^\]]*\]\s*)?(re|fwd?|aw|wg|sv|vs|rv|tr|odp)\s*:/i;
const QUOTE = /^>|^\s{0,8}\*?(?:from|von|de|da|van|fr\u00e5n|od):.{3,200}\n\s{0,8}\*?\p{L}{2,9} ?:/imu;

/** `pages` are those of the example's parts, with their text already cut to length. */
export function appearanceOf(
  { parts }: Example,
  wholeField: (name: string) => string,
  pages: Page[],
): Appearance {
  const field = (name: string): string => wholeField(name).slice(0, FIELD_CHARACTERS);
  const ofType = (type: string): Page[] => pages.filter((_, at) => parts[at].type === type);
  const [html, plainPages] = [ofType('text/html'), ofType('text/plain')];
  const isHtml = html.length > 0;
  const plain = plainPages.map((page) => page.text).join('\n');
  const text = isHtml ? html.map((page) => page.text).join('\n') : plain;
  const { links, images } = linksIn(isHtml ? html : plainPages);
  const [sender, subject] = [senderOf(field('from')), field('subject')];
  const letters = lettersOf(text) + lettersOf(images.map((image) => image.text).join(' '));
  const quotesInHtml = (page: Page): boolean => page.tags.includes('blockquote') || QUOTE.test(laidOut(page));
  const quotes = QUOTE.test(plain) || (REPLY.test(subject) && html.some(quotesInHtml));
  const isTyped = plainPages.length > 0 && !html.some(isDesigned);
  const nameCovers = coverage(sender, sender.host.owner);
  const textNamesSender =
    mentions(letters, sender.host.owner) || mentions(lettersOf(subject), sender.host.owner);
  const goesByDomain = nameCovers >= 0.4 || textNamesSender;
  return {
    field,
    sender,
    subject,
    isHtml,
    text,
    letters,
    agreement: isHtml ? agreementOf(plain, letters) : undefined,
    links,
    targets: new Set(links.map(({ target }) => target)).size,
    linksToSender: links.some(({ host }) => host.site === sender.host.site),
    images,
    attachments: parts.filter(({ type, name }) => name !== '' || !/^text\/(plain|html)$/.test(type)),
    quotes,
    isMailing: isHtml && !quotes && !isTyped && links.some((link) => !isPasted(link)),
    nameCovers,
    textNamesSender,
    goesByDomain,
    isAnonymous: !goesByDomain && canCompare(sender),
  };
}
