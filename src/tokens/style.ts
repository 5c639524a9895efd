// The features of a message's style: how it opens, how it is laid out, how its header was made and
// where it links. These features help after a few dozen messages, long before the words do.
import type { Page } from '../message/html.ts';
import { type Host, siteOf } from '../message/site.ts';
import type { Appearance } from '../traits/appearance.ts';
import { undisguise } from './characters.ts';
import type { SentField } from './fields.ts';
import { addShape, addShapeRuns } from './shapes.ts';
import { type Kind, kind, type TokenSet } from './token-set.ts';
import { Zone } from './tokens.ts';
import { addWords } from './words.ts';

const SUBJECT_LETTERS = kind('subj-letters:', Zone.headline);
const FROM_LETTERS = kind('from-letters:', Zone.headline);
const SUBJECT_SHAPE = kind('subj-shape:', Zone.headlineShape);
const FROM_SHAPE = kind('from-shape:', Zone.headlineShape);
const TO_SHAPE = kind('to-shape:', Zone.headlineShape);
const SENDER = kind('sender:', Zone.header);
const ID_SHAPE = kind('id-shape:', Zone.header);
const ID_HOST = kind('id-host:', Zone.header);
const DATE_SHAPE = kind('date-shape:', Zone.header);
const TIME_ZONE = kind('time-zone:', Zone.header);
const FIELD_ORDER = kind('field-order:', Zone.fieldOrder);
const TAG_ORDER = kind('tag-order:', Zone.tagOrder);
const STEM = kind('stem:', Zone.text);
const OPENING = kind('opening:', Zone.opening);
const LAYOUT = kind('layout:', Zone.layout);
const LINK = kind('link:', Zone.links);
const HOST_SHAPE = kind('host-shape:', Zone.links);
const PATH_SHAPE = kind('path-shape:', Zone.links);

const HEADLINE_CHARACTERS = 120;
const OPENING_CHARACTERS = 500;
const LAYOUT_CHARACTERS = 800;
const STEM_CHARACTERS = 5;
const MOST_LINKS = 12;
const NAME_CHARACTERS = 18;

export function addStyle(set: TokenSet, mail: Appearance, fields: SentField[], pages: Page[]): void {
  set.addStarts(STEM, Zone.text, STEM_CHARACTERS);
  addHeadline(set, mail.subject, mail.sender.field, mail.field('to'));
  addOrigin(set, mail.sender.host.site, mail.field);
  addOrder(
    set,
    FIELD_ORDER,
    fields.map(({ written }) => written),
    2,
  );
  addOrder(set, TAG_ORDER, pages.find(({ tags }) => tags.length > 0)?.tags ?? [], 3);
  addOpening(set, pages);
  addLinks(set, mail);
}

function topLevelOf(site: string): string {
  return site.slice(site.lastIndexOf('.') + 1);
}

/** The site of the last address in a field. */
function domainOf(value: string): string {
  const at = value.lastIndexOf('@');
  return at < 0 ? '' : siteOf(/^[\w.-]*/.exec(value.slice(at + 1))?.[0] ?? '');
}

/** The first characters of a text, as a reader sees them. */
function plainStart(text: string, length: number): string {
  return undisguise(text.slice(0, 2 * length)).slice(0, length);
}

function addHeadline(set: TokenSet, wholeSubject: string, wholeFrom: string, to: string): void {
  const subject = `^${plainStart(wholeSubject, HEADLINE_CHARACTERS)}$`;
  const from = `^${plainStart(wholeFrom, HEADLINE_CHARACTERS)}$`;
  set.addLetterRuns(SUBJECT_LETTERS, subject, 3);
  set.addLetterRuns(FROM_LETTERS, from, 3);
  addShapeRuns(set, SUBJECT_SHAPE, subject, 3);
  addShapeRuns(set, FROM_SHAPE, from, 4);
  addShapeRuns(set, TO_SHAPE, `^${to.slice(0, HEADLINE_CHARACTERS)}$`, 4);
}

/** Who claims to have sent it, whether the other fields agree, and the habits of the program that wrote them. */
function addOrigin(set: TokenSet, sender: string, value: (name: string) => string): void {
  set.add(SENDER, sender);
  set.add(SENDER, `.${topLevelOf(sender)}`);
  for (const name of ['message-id', 'reply-to', 'to', 'sender']) {
    const site = domainOf(value(name));
    if (site) set.add(SENDER, `${site === sender ? 'as' : 'unlike'}-${name}`);
  }
  const [id, host] = value('message-id').split('@', 2);
  if (id)
    set.add(
      ID_SHAPE,
      id.replace(/[a-z\d]+/gi, (run) => String(run.length)),
    );
  if (host) set.add(ID_HOST, host);
  const date = value('date').slice(0, 60);
  if (!date) return;
  addShape(set, DATE_SHAPE, date, 40);
  set.add(TIME_ZONE, /[+-]\d{4}|[A-Z]{3}$/.exec(date)?.[0] ?? '');
}

function addOpening(set: TokenSet, pages: Page[]): void {
  const text = pages.find((page) => /\S/.test(page.text))?.text ?? '';
  const start = text.trimStart().slice(0, LAYOUT_CHARACTERS);
  addWords(set, OPENING, start.slice(0, OPENING_CHARACTERS).toLowerCase());
  addShapeRuns(set, LAYOUT, start, 4);
}

function addLinks(set: TokenSet, { links, images, sender }: Appearance): void {
  let last: Host | undefined;
  for (const { path, host } of [...links.slice(0, MOST_LINKS), ...images.slice(0, MOST_LINKS / 2)]) {
    addShape(set, PATH_SHAPE, path, 6);
    if (host === last) continue;
    last = host;
    set.add(LINK, host.site);
    set.add(LINK, `.${topLevelOf(host.site)}`);
    set.add(LINK, host.site === sender.host.site ? 'to-sender' : 'elsewhere');
    addShape(set, HOST_SHAPE, host.name, 20);
  }
}

/** Adds each `width` neighbouring names: the order of header fields or of tags tells which program wrote them. */
function addOrder(set: TokenSet, kind: Kind, names: string[], width: number): void {
  // Names may be of any length and hold any character.
  const short = names.map((name) => name.slice(0, NAME_CHARACTERS));
  let start = set.writeFit(short.join('>'));
  for (let first = 0; first + width <= short.length; start += short[first++].length + 1) {
    let end = start - 1;
    for (let at = first; at < first + width; at++) end += short[at].length + 1;
    set.addSpan(kind, start, end);
  }
}
