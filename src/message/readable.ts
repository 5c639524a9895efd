// A stored example as a person reads it: its main fields, its text, its attachments and its links.
import { attachmentsOf, type Example, type Field, fieldValue, type Part } from './example.ts';
import { laidOut, pageOf } from './html.ts';
import { type Link, linksOf } from './links.ts';

const SHOWN_FIELDS = ['From', 'Reply-To', 'To', 'Cc', 'Date', 'Subject'];
/** Padding, with which newsletters fill a mail reader's preview. */
const INVISIBLE_RUN = /(?:[^\S\n]?\p{Default_Ignorable_Code_Point}){3,}/gu;

export interface Readable {
  fields: Field[];
  /** Plain text, also where the message is HTML. */
  text: string;
  attachments: Pick<Part, 'name' | 'type'>[];
  links: Link[];
}

function textOf(part: Part): string {
  return part.type === 'text/html' ? laidOut(pageOf(part)) : part.text;
}

function tidied(text: string): string {
  const lines = text.replace(INVISIBLE_RUN, '').split('\n');
  return lines
    .map((line) => line.trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

export function readable(example: Example): Readable {
  const written = example.parts.filter((part) => part.text.trim() !== '');
  // Mail readers show the HTML where there is both, so that is what the recipient saw.
  const hasHtml = written.some((part) => part.type === 'text/html');
  const shown = written.filter((part) => !(hasHtml && part.type === 'text/plain'));
  return {
    fields: SHOWN_FIELDS.map((name): Field => [name, fieldValue(example, name.toLowerCase())]).filter(
      ([, value]) => value,
    ),
    text: tidied(shown.map(textOf).join('\n\n')),
    attachments: attachmentsOf(example).map(({ name, type }) => ({ name, type })),
    links: linksOf(example),
  };
}
