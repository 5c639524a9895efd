import type { Label } from '../message/example.ts';
import type { Appearance } from './appearance.ts';

/** Something that a person would notice in a message, and that means the same at any site. */
export interface Trait {
  /** Models and the starting weights go by it. */
  name: string;
  /** What it is a sign of, until a site's training says otherwise. */
  sign: Label;
  /** It must be quick, and name no brand or domain. */
  holds(mail: Appearance): boolean;
  /** A sentence for a person. It may quote the message, so it must be shown as text. */
  says(mail: Appearance): string;
  /** The ham traits that a message with this one cannot have. As a reason, it also counts for their loss. */
  rulesOut?: string[];
}

const QUOTED_CHARACTERS = 60;

/** The sender's own words, for a sentence: cut short, and in quotes unless they are plainly a name. */
export function quoted(text: string): string {
  if (/^[\p{L}\p{N}&'-]{1,20}(?: [\p{L}\p{N}&'-]{1,20}){0,2}$/u.test(text)) return text;
  const characters = [...text.replace(/\s+/g, ' ').replaceAll('"', "'")];
  const cut = characters.length > QUOTED_CHARACTERS ? '\u2026' : '';
  return `"${characters.slice(0, QUOTED_CHARACTERS).join('')}${cut}"`;
}

/** To end a sentence with a domain, which a malformed address may lack. */
export function namely(domain: string): string {
  return domain && `, ${domain}`;
}

function signOf(
  sign: Label,
): (name: string, holds: Trait['holds'], says: string | Trait['says'], rulesOut?: string[]) => Trait {
  return (name, holds, says, rulesOut) => ({
    name,
    sign,
    holds,
    says: typeof says === 'string' ? () => says : says,
    rulesOut,
  });
}

export const spamSign = signOf('spam');
export const hamSign = signOf('ham');
