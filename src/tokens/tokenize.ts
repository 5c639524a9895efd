// From an example to its distinct tokens. Pure, linear in the example's size, and it never throws.
import type { Example, Part } from '../message/example.ts';
import { addFields } from './fields.ts';
import { addHtml } from './html.ts';
import { kind, TokenSet } from './token-set.ts';
import { type Tokens, Zone } from './tokens.ts';
import { addWords } from './words.ts';

/** Raise it when any example would give other tokens: stores then rebuild their wordlists. */
export const TOKENIZER_VERSION = 1;

const TEXT = kind('', Zone.text);
const MIME = kind('mime:', Zone.header);

const set = new TokenSet();

/** The result is valid until the next call. */
export function tokenize(example: Example): Tokens {
  set.clear();
  addFields(set, example.fields);
  for (const part of example.parts) addPart(part);
  return set;
}

function addPart({ type, name, charset, encoding, text }: Part): void {
  addWords(set, MIME, `${type} ${charset} ${encoding} ${name}`);
  if (name.includes('.')) set.add(MIME, name.slice(name.lastIndexOf('.')).toLowerCase());
  if (type === 'text/html') addHtml(set, TEXT, text);
  else addWords(set, TEXT, text);
}
