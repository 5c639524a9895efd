// What a message shows beyond its words: how it opens, how it is laid out, how its header was made and
// where it links. These features help after a few dozen messages, long before the words do.
import type { Page } from '../message/html.ts';
import { hostOf, referencesIn } from '../message/links.ts';
import { siteOf } from '../message/site.ts';
import { undisguise } from './characters.ts';
import type { SentField } from './fields.ts';
import { addShape, addShapeRuns } from './shapes.ts';
import { kind, type TokenSet } from './token-set.ts';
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
const WHOLE_FIELD = kind('field:', Zone.wholeFields);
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
const MOST_LINKS = 16;

/** Fields that differ in every message, so that their whole value would teach nothing. */
const UNIQUE_FIELDS = new Set(['received', 'date', 'message-id']);
/** A web address's host and the start of its path, as they are written. */
const WEB_ADDRESS = /^\s*(?:https?:\/\/|(?=www\.))([\w.:@%-]{1,100})([^\s"'<>]{0,40})/i;

export function addTraits(set: TokenSet, fields: SentField[], pages: Page[]): void {
  const value = (wanted: string): string => fields.find(({ name }) => name === wanted)?.value ?? '';
  const sender = domainOf(value('from'));
  set.addStarts(STEM, Zone.text, STEM_CHARACTERS);
  addHeadline(set, value('subject'), value('from'), value('to'));
  addOrigin(set, sender, value);
  for (const { name, start, end } of fields)
    if (!UNIQUE_FIELDS.has(name)) set.addAny(WHOLE_FIELD, start, end);
  addOpening(set, pages);
  addLinks(set, sender, pages);
}

function topLevelOf(site: string): string {
  return site.slice(site.lastIndexOf('.') + 1);
}

/** The site of the last address in a field. */
function domainOf(value: string): string {
  return siteOf(/^[\w.-]*/.exec(value.slice(value.lastIndexOf('@') + 1 || value.length))?.[0] ?? '');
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

function addLinks(set: TokenSet, sender: string, pages: Page[]): void {
  let left = MOST_LINKS;
  let lastHost = '';
  for (const page of pages) {
    for (const { target } of referencesIn(page)) {
      const [start = '', host, path] = WEB_ADDRESS.exec(target) ?? [];
      if (!host) continue;
      if (left-- === 0) return;
      addShape(set, PATH_SHAPE, path, 6);
      // Only the start is parsed: punycode takes quadratic time in the length of a host name.
      if (host !== lastHost) addHost(set, host, siteOf(hostOf(start) ?? host), sender);
      lastHost = host;
    }
  }
}

function addHost(set: TokenSet, host: string, site: string, sender: string): void {
  set.add(LINK, site);
  set.add(LINK, `.${topLevelOf(site)}`);
  set.add(LINK, site === sender ? 'to-sender' : 'elsewhere');
  addShape(set, HOST_SHAPE, host, 20);
}
