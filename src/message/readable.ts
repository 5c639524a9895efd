// A stored example as a person reads it: its main fields, its text, its attachments and its links.
import { simpleParser } from 'mailparser';
import { attachmentsOf } from './attachments.ts';
import { type Example, type Field, fieldValue, type Part } from './example.ts';
import { type Link, linksOf } from './links.ts';

const SHOWN_FIELDS = ['From', 'Reply-To', 'To', 'Cc', 'Date', 'Subject'];
/** Tags that the conversion would run together, put in capitals, or indent without bound. */
const RESHAPED_BLOCK = /<(\/?)(?:t[dh]|h[1-6]|blockquote|[ou]l|li)(?=[\s/>])/gi;
/** Tags whose addresses it would spell out in the text. */
const RESHAPED_INLINE = /<(\/?)(?:a|img)(?=[\s/>])/gi;
/** Padding, with which newsletters fill a mail reader's preview. */
const INVISIBLE_RUN = /(?:[^\S\n]?\p{Default_Ignorable_Code_Point}){3,}/gu;

export interface Readable {
  fields: Field[];
  /** Plain text, also where the message is HTML. */
  text: string;
  attachments: Pick<Part, 'name' | 'type'>[];
  links: Link[];
}

async function textOf({ type, text }: Part): Promise<string> {
  if (type !== 'text/html') return text;
  const html = text.replace(RESHAPED_BLOCK, '<$1div').replace(RESHAPED_INLINE, '<$1meta');
  const message = `Content-Type: text/html; charset=utf-8\r\n\r\n${html}`;
  const parsed = await simpleParser(message, { skipImageLinks: true, skipTextToHtml: true }).catch(
    () => undefined,
  );
  return parsed?.text ?? text;
}

function tidied(text: string): string {
  const lines = text.replace(INVISIBLE_RUN, '').split('\n');
  return lines
    .map((line) => line.trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

export async function readable(example: Example): Promise<Readable> {
  const written = example.parts.filter((part) => part.text.trim() !== '');
  // Mail readers show the HTML where there is both, so that is what the recipient saw.
  const hasHtml = written.some((part) => part.type === 'text/html');
  const shown = written.filter((part) => !(hasHtml && part.type === 'text/plain'));
  return {
    fields: SHOWN_FIELDS.map((name): Field => [name, fieldValue(example, name.toLowerCase())]).filter(
      ([, value]) => value,
    ),
    text: tidied((await Promise.all(shown.map(textOf))).join('\n\n')),
    attachments: attachmentsOf(example).map(({ name, type }) => ({ name, type })),
    links: linksOf(example),
  };
}
