// Parts HTML into the text that a reader sees and the markup that tells of its author, in one lenient,
// linear pass. It builds no tree.
import { decodeHTML } from 'entities/decode';

export interface Page {
  text: string;
  /** The attributes of links, images and fonts, as bogofilter reads them. */
  markup: string;
}

/** It parts the words on either side. Any other tag, known or made up, can stand inside a word. */
const BREAKS = 1;
/** Its attributes are the page's markup. */
const TELLS = 2;
/** Its content is never shown. */
const HIDES = 4;
/** A style on it hides nothing: it has no content, or all of it, which would leave nothing to read. */
const CANNOT_HIDE = 8;

const SLASH = 0x2f;

/** A tag's name as a number, whatever its case, so that no string is made for each tag. */
function extended(name: number, unit: number): number {
  return (Math.imul(name, 131) + (unit | 0x20)) & 0x3fffffff;
}

const ROLES = new Map<number, number>();
for (const [role, names] of [
  [
    BREAKS,
    'br hr p div td th tr table li ul ol dd dt h1 h2 h3 h4 h5 h6 title body center blockquote option img',
  ],
  [TELLS, 'a img font'],
  [HIDES, 'style script'],
  [CANNOT_HIDE, 'br hr img input meta link area col wbr html body'],
] as const) {
  for (const name of names.split(' ')) {
    const number = Buffer.from(name).reduce(extended, 0);
    ROLES.set(number, (ROLES.get(number) ?? 0) | role);
  }
}

// A font size of 0 is left out: layouts set it on a box, and another size on the text inside.
const HIDING = /display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0(?![.\d])|\shidden(?=[=>])/gi;

function isLetter(unit: number): boolean {
  return (unit | 0x20) >= 0x61 && (unit | 0x20) <= 0x7a;
}

function endsName(unit: number): boolean {
  return unit <= 0x20 || unit === SLASH;
}

function after(html: string, mark: string, from: number): number {
  const at = html.indexOf(mark, from);
  return at < 0 ? html.length + 1 : at + mark.length;
}

function nextHiding(html: string, from: number): number {
  HIDING.lastIndex = from;
  return HIDING.exec(html)?.index ?? html.length;
}

export function pageOf(html: string): Page {
  let text = '';
  let markup = '';
  /** Where the text that is not yet taken starts, and where the next style that hides stands. */
  let taken = 0;
  let hiding = -1;
  /** The tag whose content is not shown, and how many of its name are open. */
  let hider = 0;
  let depth = 0;
  for (let start = html.indexOf('<'); start >= 0; start = html.indexOf('<', Math.max(taken, start + 1))) {
    const second = html.charCodeAt(start + 1);
    const closes = second === SLASH;
    if (!closes && !isLetter(second) && second !== 0x21 && second !== 0x3f) continue;
    if (depth === 0 && start > taken) text += html.slice(taken, start);
    taken =
      second === 0x21 && html.startsWith('<!--', start)
        ? after(html, '-->', start + 2)
        : after(html, '>', start);

    const end = taken - 1;
    let name = 0;
    let at = start + (closes ? 2 : 1);
    for (; at < end && !endsName(html.charCodeAt(at)); at++) name = extended(name, html.charCodeAt(at));
    if (depth > 0) {
      if (name === hider) depth += closes ? -1 : 1;
      continue;
    }
    const role = ROLES.get(name) ?? 0;
    if (role & BREAKS) text += ' ';
    if (!isLetter(second)) continue;
    if (role & TELLS) markup += html.slice(at, taken);
    if (hiding < start) hiding = nextHiding(html, start);
    if (role & HIDES || (hiding < end && !(role & CANNOT_HIDE))) {
      hider = name;
      depth = 1;
    }
  }
  // What was never closed may well be shown.
  return { text: decodeHTML(text + html.slice(taken)), markup };
}
