// Parts HTML into the text that a reader sees and the markup that tells of its author, in one lenient,
// linear pass. It builds no tree.
import { decodeHTML } from 'entities/decode';

export interface Page {
  text: string;
  /** The attributes of links, images and fonts, as bogofilter reads them. */
  markup: string;
}

/** Tags that part the words on either side. Any other, known or made up, can stand inside a word. */
const BREAKS = /^(?:[bh]r|p|div|t[dhr]|table|li|[uo]l|d[dt]|h\d|title|body|center|blockquote|option|img)$/;
const TELLING = /^(?:a|img|font)$/;
/** Tags that need no end tag, so that what they hide cannot be told without a tree. */
const OPEN_ENDED = /^(?:[bh]r|img|input|meta|link|area|col|wbr|html|body)$/;

// A font size of 0 is left out: layouts set it on a box, and another size on the text inside.
const HIDING = /display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0(?![.\d])|\shidden(?:=|\s*$)/i;

const TAG = /<(\/?)([a-z][^\s/>]*)([^>]*)>?|<!--.*?(?:-->|$)|<[!?/][^>]*>?/gis;

export function pageOf(html: string): Page {
  let text = '';
  let markup = '';
  let at = 0;
  /** The tag whose content is not shown, and how many of its name are open. */
  let hider = '';
  let depth = 0;
  for (const tag of html.matchAll(TAG)) {
    if (depth === 0) text += html.slice(at, tag.index);
    at = tag.index + tag[0].length;
    const name = tag[2]?.toLowerCase() ?? '';
    if (depth > 0) {
      if (name === hider) depth += tag[1] ? -1 : 1;
      continue;
    }
    if (BREAKS.test(name)) text += ' ';
    if (tag[1] || !name) continue;
    if (TELLING.test(name)) markup += `${tag[3]} `;
    if (name === 'style' || name === 'script' || (HIDING.test(tag[3]) && !OPEN_ENDED.test(name))) {
      hider = name;
      depth = 1;
    }
  }
  return { text: decodeHTML(text + html.slice(at)), markup };
}
