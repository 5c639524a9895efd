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

const BANG = 0x21;
const SLASH = 0x2f;
const QUESTION_MARK = 0x3f;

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

// Each starts at its colon, which is far quicker to search for than its property.
const HIDING = new RegExp(
  [
    /:(?<=display ?:)\s*none/,
    /:(?<=visibility ?:)\s*hidden/,
    /:(?<=opacity ?:)\s*0(?![.\d])/,
    /:(?<=font-size ?:)\s*(?<tiny>0(?![.\d])|[12]p[xt])/,
    /hidden(?<=\shidden)(?=[=>])/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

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

/** The next style that hides text: where it stands, and whether it only makes the font too small to read. */
function nextHiding(html: string, from: number): { at: number; isTiny: boolean } {
  HIDING.lastIndex = from;
  const found = HIDING.exec(html);
  return { at: found?.index ?? html.length, isTiny: found?.groups?.tiny !== undefined };
}

export function pageOf(html: string): Page {
  let text = '';
  let markup = '';
  /** Where the text that is not yet taken starts. */
  let taken = 0;
  let hiding = { at: -1, isTiny: false };
  /** The tag whose content is not shown, how many of its name are open, and how much text came before it. */
  let hider = 0;
  let depth = 0;
  let shown = 0;
  const hidden: [start: number, end: number][] = [];
  for (let start = html.indexOf('<'); start >= 0; start = html.indexOf('<', Math.max(taken, start + 1))) {
    const second = html.charCodeAt(start + 1);
    const closes = second === SLASH;
    if (!closes && !isLetter(second) && second !== BANG && second !== QUESTION_MARK) continue;
    if (start > taken) text += html.slice(taken, start);
    const isComment = second === BANG && html.startsWith('<!--', start);
    taken = after(html, isComment ? '-->' : '>', start + 1);

    const end = taken - 1;
    let name = 0;
    let at = start + (closes ? 2 : 1);
    for (; at < end && !endsName(html.charCodeAt(at)); at++) name = extended(name, html.charCodeAt(at));
    const role = ROLES.get(name) ?? 0;
    if (role & BREAKS) text += ' ';
    if (role & TELLS && !closes) markup += html.slice(at, taken);

    // Only what is closed counts as hidden: an open tag ends where a browser decides, and may hide next to nothing.
    if (depth > 0) {
      if (name === hider) depth += closes ? -1 : 1;
      if (depth === 0) hidden.push([shown, text.length]);
    } else if (isLetter(second)) {
      if (hiding.at < start) hiding = nextHiding(html, start);
      const isStyled = hiding.at < end && !(role & CANNOT_HIDE);
      // Layouts give a box a font size of 0, and the tags inside it their own.
      if (isStyled && hiding.isTiny) taken = after(html, '<', taken) - 1;
      else if (isStyled || role & HIDES) [hider, depth, shown] = [name, 1, text.length];
    }
  }
  return { text: decodeHTML(without(text + html.slice(taken), hidden)), markup };
}

function without(text: string, spans: [start: number, end: number][]): string {
  let kept = '';
  let from = 0;
  for (const [start, end] of spans) {
    kept += text.slice(from, start);
    from = end;
  }
  return kept + text.slice(from);
}
