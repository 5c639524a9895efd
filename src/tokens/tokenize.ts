// From an example to its distinct tokens. Pure, linear in the example's size, and it never throws.
import type { Example, Part } from '../message/example.ts';
import { type SentField, sentFields } from './fields.ts';
import { type Page, pageOf } from './html.ts';
import { type Kind, kind, TokenSet } from './token-set.ts';
import { type Features, type Tokens, Zone } from './tokens.ts';
import { addTraits } from './traits.ts';
import { addWords } from './words.ts';

/** Raise it when any example would give other tokens or features: stores then rebuild and refit. */
export const TOKENIZER_VERSION = 1;

// The prefixes are bogofilter's.
const TEXT = kind('', Zone.text);
const MARKUP = kind('', Zone.markup);
const MIME = kind('mime:', Zone.header);
const HEAD = kind('head:', Zone.header);
const RECEIVED = kind('rcvd:', Zone.header);
const TO = kind('to:', Zone.header);
const OWN_PREFIX = new Map<string, Kind>([
  ['subject', kind('subj:', Zone.headline)],
  ['from', kind('from:', Zone.headline)],
  ['to', TO],
  ['cc', TO],
]);

/** Fields whose values are unique or tell only the time. */
const NAME_ONLY = new Set(['date', 'resent-date', 'message-id', 'in-reply-to', 'references']);
const HOP_ID = /\bid\s+\S+/;

const set = new TokenSet();

/** The tokens that the wordlist counts. Valid until the next call of either function. */
export function tokenize(example: Example): Tokens {
  addTokens(example);
  return set;
}

/** Those tokens, and then the traits that only a fitted model weighs. Valid for as long. */
export function featuresOf(example: Example): Features {
  const { fields, pages } = addTokens(example);
  set.tokenCount = set.length;
  addTraits(set, fields, pages);
  return set;
}

function addTokens(example: Example): { fields: SentField[]; pages: Page[] } {
  set.clear();
  const fields = sentFields(example.fields);
  const pages = example.parts.map(({ type, text }) =>
    type === 'text/html' ? pageOf(text) : { text, markup: '' },
  );
  for (const field of fields) addField(field);
  for (const part of example.parts) addDeclarations(part);
  for (const { text } of pages) addWords(set, TEXT, text);
  for (const { markup } of pages) addWords(set, MARKUP, markup);
  return { fields, pages };
}

function addField({ name, written, value }: SentField): void {
  const own = OWN_PREFIX.get(name);
  if (own) addWords(set, own, value);
  else if (name === 'received') addWords(set, RECEIVED, value.replace(HOP_ID, ''));
  else addWords(set, HEAD, NAME_ONLY.has(name) ? written : `${written} ${value}`);
}

function addDeclarations({ type, name, charset, encoding }: Part): void {
  addWords(set, MIME, `${type} ${charset} ${encoding} ${name}`);
  if (name.includes('.')) set.add(MIME, name.slice(name.lastIndexOf('.')).toLowerCase());
}
