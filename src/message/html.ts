// Reads HTML for the scorer, the review page and the terminal: its visible text, its markup and its links.
// One linear pass that builds no tree, and takes any input.
import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import type { Part } from './example.ts';

/** An address as the message gives it. */
export interface Reference {
  target: string;
  /** What a reader clicks on, an image's description, or ''. */
  text: string;
  isImage: boolean;
}

export interface Page {
  /** What is not hidden, with the source's white space. `laidOut` gives it the lines that a browser would. */
  text: string;
  /** The attributes of links, images and fonts, as bogofilter reads them. */
  markup: string;
  /** The addresses in tags, hidden or not. */
  references: Reference[];
  /** The text outside links and styles, as far as a mail client may make links of addresses in it. */
  unlinked: string;
  /** The names of the first opening tags, in order. */
  tags: string[];
}

// A tag that separates words leaves one of these in the text. To the tokenizer they are all spaces.
const LINE_BREAK = '\v';
const BLOCK_EDGE = '\f';
const IMAGE = '\r';

function each<T>(names: string, value: T): [string, T][] {
  return names.split(' ').map((name) => [name, value]);
}

/** Any other tag, known or made up, can stand inside a word. */
const SEPARATORS = new Map([
  ...each('br hr p h1 h2 h3 h4 h5 h6', LINE_BREAK),
  ...each('div td th tr table li ul ol dd dt title body center blockquote option pre', BLOCK_EDGE),
  ...each('img', IMAGE),
]);
const ADDRESS_ATTRIBUTES = new Map([...each('a area base', 'href'), ['form', 'action'], ['img', 'src']]);
const IN_MARKUP = new Set(['a', 'img', 'font']);
const NEVER_SHOWN = new Set(['style', 'script', 'iframe', 'noembed', 'noframes']);
/** These have no content, or all of it, and hiding that would leave nothing to read. */
const CANNOT_HIDE = new Set('br hr img input meta link area col wbr html body'.split(' '));

// A style is matched from its colon, which is far quicker to search for than its property.
const HIDDEN =
  /:(?:(?<=display ?:)\s*none|(?<=visibility ?:)\s*hidden|(?<=opacity ?:)\s*0(?![.\d]))|\shidden[=>]/i;
const DESCRIPTION = /\salt=["']([^"]{0,100})["']/i;
const MOST_TAGS = 200;
const TINY_FONT = /:(?<=font-size ?:)\s*(?:0(?![.\d])|[12]p[xt])/i;

/** V8 has many kinds of string, such as slices of others. A loop that meets only flat ones reads them far faster. */
function flatCopy(text: string): string {
  return [text.slice(0, 1), text.slice(1)].join('');
}

class PageReader implements TokenizerCallbacks {
  private readonly html: string;
  private readonly page: Page = { text: '', markup: '', references: [], unlinked: '', tags: [] };
  private readonly pieces: string[] = [];
  /** The last tag if it was an opening one, where its attributes start, and its address. */
  private tag = '';
  private attributesAt = 0;
  private address: Reference | undefined;
  /** The name of the attribute that would hold the address, until it is met. */
  private wanted: string | undefined;
  private isInAddress = false;
  private openLink: Reference | undefined;
  /** The open tag that hides its content, how many of its name are open, and how many pieces came before it. */
  private hider = { tag: '', depth: 0, shown: 0 };
  private isTiny = false;
  private isPreformatted = false;

  constructor(html: string) {
    // A browser ends CDATA at the first `>`. The library would read on to `]]>`, and miss visible text.
    this.html = flatCopy(html.replaceAll('<![CDATA[', '<!['));
  }

  read(): Page {
    // It is twice as fast when it need not look for entities.
    const tokenizer = new Tokenizer({ decodeEntities: false }, this);
    tokenizer.write(this.html);
    tokenizer.end();
    this.page.text = this.pieces.join('');
    return this.page;
  }

  ontext(start: number, end: number): void {
    // The start is -1 where the input ends inside a tag.
    if (start < 0) return;
    const written = this.html.slice(start, end);
    const text = written.includes('&') ? decodeHTML(written) : written;
    if (!this.isTiny) this.pieces.push(this.isPreformatted ? text.replaceAll('\n', LINE_BREAK) : text);
    if (this.openLink) this.openLink.text += text;
    else if (this.tag !== 'style' && text.includes('.')) this.page.unlinked += `${text} `;
  }

  onopentagname(start: number, end: number): void {
    this.tag = this.nameAt(start, end);
    this.attributesAt = end;
    this.address = undefined;
    this.wanted = ADDRESS_ATTRIBUTES.get(this.tag);
  }

  onattribname(start: number, end: number): void {
    this.isInAddress = this.wanted !== undefined && this.wanted === this.nameAt(start, end);
    // Of two attributes with one name, a browser takes the first.
    if (this.isInAddress) this.wanted = undefined;
  }

  onattribdata(start: number, end: number): void {
    if (!this.isInAddress) return;
    const target = decodeHTMLAttribute(this.html.slice(start, end));
    this.address = { target, text: '', isImage: this.tag === 'img' };
  }

  onopentagend(end: number): void {
    const { tag, address, page } = this;
    const attributes = this.html.slice(this.attributesAt, end + 1);
    this.passTag(tag, 1);
    if (IN_MARKUP.has(tag)) page.markup += attributes;
    if (page.tags.length < MOST_TAGS) page.tags.push(tag);
    if (address?.isImage) address.text = DESCRIPTION.exec(attributes)?.[1] ?? '';
    if (address) page.references.push(address);
    if (tag === 'a') this.openLink = address;
    if (this.hider.depth > 0 || CANNOT_HIDE.has(tag)) return;
    const isBare = end === this.attributesAt;
    if (NEVER_SHOWN.has(tag) || (!isBare && HIDDEN.test(attributes)))
      this.hider = { tag, depth: 1, shown: this.pieces.length };
    // Only up to the next tag: layouts give a box a font size of 0, and the tags inside it their own.
    else this.isTiny = !isBare && TINY_FONT.test(attributes);
  }

  onselfclosingtag(end: number): void {
    this.onopentagend(end);
  }

  onclosetag(start: number, end: number): void {
    const name = this.nameAt(start, end);
    this.tag = '';
    if (name === 'a' || name === 'td') this.openLink = undefined;
    this.passTag(name, -1);
  }

  onattribend(): void {}
  onattribentity(): void {}
  oncdata(): void {}
  oncomment(): void {}
  ondeclaration(): void {}
  onend(): void {}
  onprocessinginstruction(): void {}
  ontextentity(): void {}

  private nameAt(start: number, end: number): string {
    return this.html.slice(start, end).toLowerCase();
  }

  /** `step` is 1 for an opening tag, and -1 for a closing one. */
  private passTag(name: string, step: number): void {
    const { hider, pieces } = this;
    const separator = SEPARATORS.get(name);
    if (separator) pieces.push(separator);
    this.isTiny = false;
    if (name === 'pre') this.isPreformatted = step > 0;
    if (hider.depth === 0 || name !== hider.tag) return;
    hider.depth += step;
    // Only a closed tag hides: an unclosed one ends where a browser decides, and may hide next to nothing.
    if (hider.depth === 0) pieces.length = hider.shown;
  }
}

export function pageOf({ type, text }: Part): Page {
  if (type === 'text/html') return new PageReader(text).read();
  return { text, markup: '', references: [], unlinked: text, tags: [] };
}

/** The text of an HTML page, with lines where its tags put them. */
export function laidOut({ text }: Page): string {
  return text
    .replaceAll(IMAGE, '')
    .replace(/[ \t\n]+/g, ' ')
    .replace(/\f[ \f]*|\v ?/g, '\n');
}
