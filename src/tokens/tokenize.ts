// From an example to its distinct tokens. Pure, linear in the example's size, and it never throws.
import type { Example, Part } from '../message/example.ts';
import { type Page, pageOf } from '../message/html.ts';
import { type Appearance, appearanceOf } from '../traits/appearance.ts';
import { undisguise } from './characters.ts';
import { type SentField, sentFields } from './fields.ts';
import { addStyle } from './style.ts';
import { type Kind, kind, TokenSet } from './token-set.ts';
import { type Features, type Tokens, Zone } from './tokens.ts';
import { addWords, addWordsIn } from './words.ts';

/** Raise it when any example would give other tokens or features: stores then rebuild and refit. */
export const TOKENIZER_VERSION = 2;

// The prefixes are bogofilter's.
const TEXT = kind('', Zone.text);
const MARKUP = kind('', Zone.markup);
const MIME = kind('mime:', Zone.header);
const HEAD = kind('head:', Zone.header);
const TO = kind('to:', Zone.header);
const OWN_PREFIX = new Map<string, Kind>([
  ['subject', kind('subj:', Zone.headline)],
  ['from', kind('from:', Zone.headline)],
  ['to', TO],
  ['cc', TO],
  ['received', kind('rcvd:', Zone.header)],
]);

/** Fields whose values are unique or tell only the time. */
const NAME_ONLY = new Set(['date', 'resent-date', 'message-id', 'in-reply-to', 'references']);

const FIRST_CHARACTERS = 4000;
const LAST_CHARACTERS = 1500;
const FILLER = /[\u034f\s\u00ad\u200b-\u200d\u2060]{8,}/g;

const set = new TokenSet();

/** The tokens that the wordlist counts. Valid until the next call of either function. */
export function tokenize(example: Example): Tokens {
  const { pages } = open(example);
  for (const { text } of pages) addWords(set, TEXT, text);
  for (const { markup } of pages) addWords(set, MARKUP, markup);
  return set;
}

/**
 * What the margin scorer reads: the tokens as `featureOf` spells them, its style, and its appearance. Of a long
 * text it takes the start and the end. Valid until the next call of either function.
 */
export function analyse(example: Example): { features: Features; mail: Appearance } {
  const { fields, pages } = open(example);
  for (const page of pages) {
    page.text = undisguise(endsOf(page.text));
    page.markup = endsOf(page.markup);
    addWords(set, TEXT, page.text.toLowerCase());
  }
  for (const { markup } of pages) addWords(set, MARKUP, markup.toLowerCase());
  set.tokenCount = set.length;
  const mail = appearanceOf(
    example,
    (wanted) => fields.find(({ name }) => name === wanted)?.value ?? '',
    pages,
  );
  addStyle(set, mail, fields, pages);
  return { features: set, mail };
}

export function featuresOf(example: Example): Features {
  return analyse(example).features;
}

/** A wordlist token's spelling as a feature: the words of the body, which have no prefix, lose their case. */
export function featureOf(token: string): string {
  return token.includes(':') ? token : token.toLowerCase();
}

function endsOf(text: string): string {
  if (text.length <= FIRST_CHARACTERS + LAST_CHARACTERS) return text;
  // Filler must not use up the allowance.
  const dense = text.replace(FILLER, ' ');
  return `${dense.slice(0, FIRST_CHARACTERS)} ${dense.slice(FIRST_CHARACTERS).slice(-LAST_CHARACTERS)}`;
}

/** Starts a new set with the tokens of the header, and returns the fields and the parts' text. */
function open(example: Example): { fields: SentField[]; pages: Page[] } {
  set.clear();
  const fields = sentFields(example.fields);
  addFields(fields);
  for (const part of example.parts) addDeclarations(part);
  return { fields, pages: example.parts.map(pageOf) };
}

/** The whole header goes to the start of the buffer at once, which costs far less than a field at a time. */
function addFields(fields: SentField[]): void {
  let header = '';
  for (const field of fields) {
    field.start = header.length;
    header += `${field.written}:${field.value}\n`;
    field.end = header.length - 1;
  }
  set.write(header);
  for (const { name, written, start, end } of fields) {
    const own = OWN_PREFIX.get(name);
    const colon = start + written.length;
    if (own) addWordsIn(set, own, colon + 1, end);
    else addWordsIn(set, HEAD, start, NAME_ONLY.has(name) ? colon : end);
  }
}

function addDeclarations({ type, name, charset, encoding }: Part): void {
  addWords(set, MIME, `${type} ${charset} ${encoding} ${name}`);
  if (name.includes('.')) set.add(MIME, name.slice(name.lastIndexOf('.')).toLowerCase());
}
