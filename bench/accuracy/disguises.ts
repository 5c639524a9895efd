// What spammers do to slip past a filter, done to a message of the corpus.
import { escapeText } from 'entities/escape';
import type { Example, Part } from '../../src/message/example.ts';
import type { Random } from '../../src/scoring/random.ts';

/** `innocent` is text from good mail. */
export type Disguise = (example: Example, innocent: string, random: Random) => Example;

const LOOK_ALIKES: Record<string, string> = {
  a: 'а',
  c: 'с',
  e: 'е',
  i: 'і',
  o: 'ο',
  p: 'р',
  x: 'х',
  y: 'у',
};
const INVISIBLES = ['\u200b', '\u200c', '\u200d', '\u2060', '\u00ad'];

function withTexts(example: Example, change: (part: Part) => Partial<Part>): Example {
  const parts = example.parts.map((part) =>
    part.type.startsWith('text/') ? { ...part, ...change(part) } : part,
  );
  return { ...example, parts };
}

/** Changes half of the letters that a reader sees, in the subject and the text. */
function respelled(example: Example, random: Random, change: (letter: string) => string): Example {
  const respell = (text: string): string =>
    text.replace(/<[^>]*>|&\w+;|https?:\S+|[a-z]/g, (found) =>
      found.length === 1 && random() < 0.5 ? change(found) : found,
    );
  return {
    fields: example.fields.map(([name, value]) => [name, /^subject$/i.test(name) ? respell(value) : value]),
    parts: withTexts(example, ({ text }) => ({ text: respell(text), charset: 'utf-8' })).parts,
  };
}

export const DISGUISES: Record<string, Disguise> = {
  'padded with innocent text': (example, innocent) =>
    withTexts(example, ({ type, text }) => ({
      text: `${text}\n\n${type === 'text/html' ? escapeText(innocent) : innocent}`,
    })),
  'padded with hidden HTML': (example, innocent) =>
    withTexts(example, ({ type, text }) => ({
      type: 'text/html',
      text: `<div style="display:none">${escapeText(innocent)}</div>${type === 'text/html' ? text : escapeText(text)}`,
    })),
  'look-alike letters': (example, _, random) =>
    respelled(example, random, (letter) => LOOK_ALIKES[letter] ?? letter),
  'invisible characters': (example, _, random) =>
    respelled(example, random, (letter) => letter + INVISIBLES[Math.floor(random() * INVISIBLES.length)]),
};

function entity({ type, name, charset, text }: Part): string {
  const parameters = name
    ? `name="${name}"`
    : `charset=${/^\p{ASCII}*$/u.test(text) ? charset || 'us-ascii' : 'utf-8'}`;
  return `Content-Type: ${type}; ${parameters}\n\n${text}\n`;
}

/** A message that reads as this example. */
export function messageOf({ fields, parts }: Example): Buffer {
  const header = fields
    .filter(([name]) => !/^content-(type|transfer-encoding)$/i.test(name))
    .map(([name, value]) => `${name}: ${value.replaceAll('\n', ' ')}\n`)
    .join('');
  if (parts.length === 1) return Buffer.from(header + entity(parts[0]));
  const body = parts.map((part) => `--=_=\n${entity(part)}`).join('');
  return Buffer.from(`${header}Content-Type: multipart/mixed; boundary="=_="\n\n${body}--=_=--\n`);
}
