// Picks the header fields that the sender's side wrote. Every copy of a message must give the same ones,
// whether it was taken live, from quarantine or from a folder, or the model would learn where a copy came from.
import { type Field, isNamed } from '../message/example.ts';

export interface SentField {
  /** The name in lower case, and as it was written. */
  name: string;
  written: string;
  value: string;
  /** Where `written:value` lies, once it is in a token set's buffer. */
  start: number;
  end: number;
}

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

// A hop that a Postfix site may have added: Postfix's own under any `mail_name`, LMTP, or loopback.
const SITE_HOP = /\bby \S+ \([\w-]+(, from userid \d+)?\)|\bwith (LMTP|local)|\[(127\.0\.0\.1|(IPv6:)?::1)\]/;
const HOP_ID = /\bid\s+\S+/;
const VERDICT_IN_SUBJECT = /^\s*(\*{3,5} ?spam ?\*{3,5}|\[spam\??\]|\{spam\??\})\s*/i;

export function sentFields(fields: Field[]): SentField[] {
  const sent: SentField[] = [];
  // Stored mail has our verdict at our hop. Live mail has none: the filter removes any that came with it.
  const ourHop = fields.findIndex((field) => isNamed(field, 'x-bogosity'));
  // Without that field, the site's own Received lines cannot be told from the sender's. So every copy drops
  // all leading ones that could be the site's, and what is left is the same in each.
  let isLeading = true;
  for (let index = 0; index < fields.length; index++) {
    const written = fields[index][0];
    const name = written.toLowerCase();
    if (IGNORED.test(name)) continue;
    let value = fields[index][1];
    if (name === 'subject') value = value.replace(VERDICT_IN_SUBJECT, '');
    else if (name === 'received') {
      isLeading &&= index < ourHop || SITE_HOP.test(value);
      if (isLeading) continue;
      value = value.replace(HOP_ID, '');
    }
    sent.push({ name, written, value, start: 0, end: 0 });
  }
  return sent;
}
