// Tokens from header fields. Every copy of a message must give the same ones, whether it was taken
// live, from quarantine or from a folder, or the model would learn where a copy came from.
import type { Field } from '../message/example.ts';
import { type Kind, kind, type TokenSet } from './token-set.ts';
import { Zone } from './tokens.ts';
import { addWords } from './words.ts';

const SUBJECT = kind('subj:', Zone.headline);
const FROM = kind('from:', Zone.headline);
const TO = kind('to:', Zone.header);
const RECEIVED = kind('rcvd:', Zone.header);
const HEAD = kind('head:', Zone.header);

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map((pattern) => pattern.source).join('|'));
}

const IGNORED = anyOf(
  // The verdicts of filters and scanners.
  /spam|virus|junk|scan|bogosity|bayes|phish/,
  /^x-(crm114|amavis|barracuda|proofpoint|mimecast|forefront|razor|pyzor|dcc|greylist|policyd|rbl|clamav)/,
  /^x-ms-exchange-organization-/,
  // What a receiving site adds.
  /^(x-)?(return-path|delivered-to|original-to|original-recipient|envelope-(to|from)|delivery-date)$/,
  /^(received-spf|dkim-filter|dmarc-filter|x-sieve.*|x-bogogate.*)$|authentication-results/,
  // What mail stores and clients add.
  /^(status|content-length|lines|x-(status|keywords|uidl?|imap(base)?|label|gmail-labels|gm-thrid))$/,
  /^x-(mozilla-|evolution|account-key)/,
);

/** Fields whose values are unique or tell only the time. */
const NAME_ONLY = /^(date|resent-date|message-id|in-reply-to|references)$/;

// A hop that a Postfix site may have added: Postfix's own under any `mail_name`, LMTP, or loopback.
const SITE_HOP = /\bby \S+ \([\w-]+(, from userid \d+)?\)|\bwith (LMTP|local)|\[(127\.0\.0\.1|(IPv6:)?::1)\]/;
const HOP_ID = /\bid\s+\S+/;
const SUBJECT_TAG = /^\s*(\*{3,5} ?spam ?\*{3,5}|\[spam\??\]|\{spam\??\})/i;

const KINDS = new Map<string, Kind>([
  ['from', FROM],
  ['to', TO],
  ['cc', TO],
]);

export function addFields(set: TokenSet, fields: Field[]): void {
  const names = fields.map(([name]) => name.toLowerCase());
  // Stored mail has our verdict at our hop. Live mail has none: the filter removes any that came with it.
  const ourHop = names.indexOf('x-bogosity');
  // Which hops are the site's cannot be known in mail without that mark. So every copy loses all the
  // leading hops that could be, the sender's included, and what is left is the same in each.
  let leading = true;
  for (const [index, [written, value]] of fields.entries()) {
    const name = names[index];
    if (name === 'received') {
      leading &&= index < ourHop || SITE_HOP.test(value);
      if (!leading) addWords(set, RECEIVED, value.replace(HOP_ID, ''));
    } else if (name === 'subject') addWords(set, SUBJECT, value.replace(SUBJECT_TAG, ''));
    else if (KINDS.has(name)) addWords(set, KINDS.get(name) as Kind, value);
    else if (!IGNORED.test(name)) addWords(set, HEAD, NAME_ONLY.test(name) ? written : `${written} ${value}`);
  }
}
