// Draws one screen of the terminal review, as lines. Pure. What it is given has passed `printable`, so the
// only escape codes in them are its own.
import { styleText } from 'node:util';
import truncate from 'cli-truncate';
import wrap from 'wrap-ansi';
import type { GroupSummary, Member, MessageDetails } from '../../review/display.ts';
import type { Piece } from '../../review/highlight.ts';
import type { Terminal } from './terminal.ts';

/** A group as it is on the screen. */
export interface Card {
  group: GroupSummary;
  members: Member[];
  /** The member whose message this is. */
  viewed: Member;
  leftOut: Set<string>;
  message: MessageDetails;
}

const KEYS = 's spam  h ham  n skip  u undo  j/k move  space/b scroll  / search  q quit';
const LISTED_MEMBERS = 5;
const NAME_WIDTH = 10;
/** The heading, the status line and the keys. */
export const FRAME_LINES = 3;

function highlighted(pieces: Piece[]): string {
  return pieces
    .map(({ text, weight }) =>
      weight === 0 ? text : styleText(weight > 0 ? ['red', 'underline'] : 'green', text),
    )
    .join('');
}

function fact(name: string, value: string): string[] {
  return value ? [`${styleText('dim', name.padEnd(NAME_WIDTH))}${value}`] : [];
}

function reasonLines(reasons: string[], columns: number): string[] {
  const width = Math.max(1, columns - NAME_WIDTH - 2);
  return reasons
    .flatMap((reason) => `- ${wrap(reason, width, { hard: true }).replaceAll('\n', '\n  ')}`.split('\n'))
    .flatMap((line, at) => fact(at === 0 ? 'Why' : '', line));
}

function memberLines({ group, members, viewed, leftOut }: Card, columns: number): string[] {
  if (members.length < 2) return [];
  const start = Math.max(0, members.indexOf(viewed) - LISTED_MEMBERS + 1);
  const lines = members.slice(start, start + LISTED_MEMBERS).map((member) => {
    const box = `${member === viewed ? '>' : ' '} [${leftOut.has(member.id) ? ' ' : 'x'}]`;
    const detail = group.subjects > 1 ? member.subject : `to ${member.envelope.to.join(', ')}`;
    const differs = member.differs?.length ? styleText('yellow', ` + ${member.differs.join(' ')}`) : '';
    return truncate(`${box} ${member.from}  ${detail}${differs}`, columns);
  });
  const variety = `senders: ${group.senders}, subjects: ${group.subjects}; v views the next, x leaves it out`;
  return [
    '',
    `${styleText('bold', `${members.length} near copies`)} ${styleText('dim', `(${variety})`)}`,
    ...lines,
  ];
}

export function cardLines(card: Card, columns: number): string[] {
  const { fields, text, links, attachments, spamicity, band, reasons } = card.message;
  const { from, to, client } = card.viewed.envelope;
  const hosts = links.map(({ host, posesAs }) =>
    posesAs ? styleText('red', `${host} (shown as ${posesAs})`) : host,
  );
  const lines = [
    ...fact('Score', `${spamicity.toFixed(2)}, ${band}${card.group.held > 0 ? ', held' : ''}`),
    ...reasonLines(reasons, columns),
    '',
    ...fields.flatMap(({ name, value }) =>
      fact(name, name === 'Subject' ? styleText('bold', highlighted(value)) : highlighted(value)),
    ),
    ...fact(
      'Envelope',
      to.length > 0 ? `<${from}> to ${to.join(', ')}${client ? `, from ${client}` : ''}` : '',
    ),
    ...fact('Links to', hosts.join(', ')),
    ...fact('Attached', attachments.map(({ name, type }) => `${name || 'unnamed'} (${type})`).join(', ')),
    ...memberLines(card, columns),
    '',
    highlighted(text),
  ];
  return wrap(lines.join('\n'), columns, { hard: true, trim: false }).split('\n');
}

/** One line for each of the terminal's rows. */
export function screenLines(heading: string, body: string[], status: string, terminal: Terminal): string[] {
  const { columns, rows } = terminal;
  const shown = Array.from({ length: Math.max(0, rows - FRAME_LINES) }, (_, at) => body[at] ?? '');
  return [
    styleText('inverse', truncate(` ${heading}`.padEnd(columns), columns)),
    ...shown,
    styleText(
      ['bold', 'cyan'],
      truncate(status || (body.length > shown.length ? '… more below' : ''), columns),
    ),
    styleText('dim', truncate(KEYS, columns)),
  ];
}
