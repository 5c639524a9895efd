// XFORWARD (Postfix's XFORWARD_README), by which a filter and its next hop learn of the original client.
import { isIP } from 'node:net';
import type { Envelope } from '../filter/task.ts';
import { keywordOf, wordsOf } from './commands.ts';
import { NO_NAME } from './reverse-name.ts';
import { fromXtext } from './wire-text.ts';

/** XFORWARD's attributes by name. The values are xtext, as they came. */
export type Forwarded = Map<string, string>;

export const XFORWARD_ATTRIBUTES = ['NAME', 'ADDR', 'PORT', 'PROTO', 'HELO', 'IDENT', 'SOURCE'];

// RFC 5321 section 4.5.3.1.4, less the CRLF.
const MAX_COMMAND_LENGTH = 510;

export function parseXforward(line: string): Forwarded | undefined {
  const attributes: Forwarded = new Map();
  for (const word of wordsOf(line).slice(1)) {
    const name = keywordOf(word);
    if (!word.includes('=') || !XFORWARD_ATTRIBUTES.includes(name)) return undefined;
    attributes.set(name, word.slice(name.length + 1));
  }
  return attributes.size > 0 ? attributes : undefined;
}

/** The commands that pass on those attributes that the next hop knows. */
export function xforwardCommands(forwarded: Forwarded, offered: string[]): string[] {
  const commands: string[] = [];
  for (const [name, value] of forwarded) {
    if (!offered.includes(name)) continue;
    const attribute = ` ${name}=${value}`;
    const last = commands.at(-1);
    if (last && last.length + attribute.length <= MAX_COMMAND_LENGTH)
      commands[commands.length - 1] += attribute;
    else commands.push(`XFORWARD${attribute}`);
  }
  return commands;
}

/** What the attributes say of the client, leaving out what Postfix did not know. */
export function forwardedClient(forwarded: Forwarded): Pick<Envelope, 'client' | 'helo' | 'names'> {
  const [address, helo, name = NO_NAME] = ['ADDR', 'HELO', 'NAME'].map((attribute) => {
    const xtext = forwarded.get(attribute);
    return !xtext || /^\[(UNAVAILABLE|TEMPUNAVAIL)\]$/i.test(xtext) ? undefined : fromXtext(xtext);
  });
  const client = address?.replace(/^IPv6:/i, '');
  return { client: client && isIP(client) ? client : undefined, helo, names: { confirmed: name } };
}
