// The `Received` field of a message that the milter holds, so that after a release it still shows its client.
import { isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import type { Envelope } from '../filter/task.ts';

/** The client chooses its HELO and its name, which must not end the field or pass for another clause. */
function word(text: string): string {
  return text.slice(0, 255).replace(/[^\w.:[\]-]/g, '?');
}

/**
 * Stands in for the `Received` field that Postfix hides from a milter (RFC 5321 section 4.4). It has
 * Postfix's form, which other filters read and our tokenizer skips. It names no recipient.
 */
export function receivedField({ client, helo, names, server }: Envelope, time: number): Buffer {
  const name = names && !names.confirmed.startsWith('[') ? word(names.confirmed) : 'unknown';
  const address = client && isIPv6(client) ? `IPv6:${client}` : (client ?? 'unknown');
  const date = new Date(time).toUTCString().replace('GMT', '+0000');
  return Buffer.from(
    `Received: from ${helo ? word(helo) : name} (${name} [${word(address)}])\r\n` +
      `\tby ${word(server ?? hostname())} (bogogate) with SMTP;\r\n\t${date}\r\n`,
  );
}
