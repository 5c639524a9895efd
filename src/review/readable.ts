// A stored example as a person reads it: its main fields, its text, and its attachments.
import { simpleParser } from 'mailparser';
import { type Example, type Field, fieldValue, type Part } from '../message/example.ts';

const SHOWN_FIELDS = ['From', 'Reply-To', 'To', 'Cc', 'Date', 'Subject'];

export interface Readable {
  fields: Field[];
  /** Plain text, also where the message is HTML. */
  text: string;
  attachments: Pick<Part, 'name' | 'type'>[];
}

async function textOf({ type, text }: Part): Promise<string> {
  if (type !== 'text/html') return text;
  const message = `Content-Type: text/html; charset=utf-8\r\n\r\n${text}`;
  const parsed = await simpleParser(message, { skipImageLinks: true, skipTextToHtml: true }).catch(
    () => undefined,
  );
  return parsed?.text ?? text;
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
    text: (await Promise.all(shown.map(textOf))).join('\n\n').trim(),
    attachments: example.parts
      .filter((part) => part.name || !part.type.startsWith('text/'))
      .map(({ name, type }) => ({ name, type })),
  };
}
