// Tokens from HTML, in one lenient pass: the text that a reader sees, and the markup apart from it.
import { decodeHTML } from 'entities/decode';
import { type Kind, kind, type TokenSet } from './token-set.ts';
import { Zone } from './tokens.ts';
import { addWords } from './words.ts';

const MARKUP = kind('', Zone.markup);

/** Tags that part the words on either side. Any other, known or made up, can stand inside a word. */
const BREAKS = new Set(
  'br p div td th tr table li ul ol dd dt h1 h2 h3 h4 h5 h6 hr title body center blockquote option img'.split(
    ' ',
  ),
);
/** Tags whose attributes give tokens, as in bogofilter. */
const TELLING = new Set(['a', 'img', 'font']);
const TAG = /<(\/?)([a-z][^\s/>]*)([^>]*)>?|<!--.*?(?:-->|$)|<[!?/][^>]*>?/gis;

export function addHtml(set: TokenSet, textKind: Kind, html: string): void {
  let text = '';
  let markup = '';
  let at = 0;
  let inCode = false;
  for (const tag of html.matchAll(TAG)) {
    if (!inCode) text += html.slice(at, tag.index);
    at = tag.index + tag[0].length;
    const name = tag[2]?.toLowerCase();
    if (BREAKS.has(name)) text += ' ';
    if (TELLING.has(name)) markup += `${tag[3]} `;
    inCode = !tag[1] && (name === 'style' || name === 'script');
  }
  addWords(set, textKind, decodeHTML(text + html.slice(at)));
  addWords(set, MARKUP, markup);
}
