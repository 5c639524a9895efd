// Sends and fetches documents, which may be longer than NATS lets a record be. The content goes first, in parts
// under its sender's own subjects, so that two senders cannot mix; then a head names it.
import { deflateRawSync } from 'node:zlib';
import { adoptDocument, collectDocuments, compareVersions, contentOf, digestOf } from './documents.ts';
import type { Link } from './link.ts';
import { BadRecord, encode, type Head, inflated, parsed } from './records.ts';

const PART_BYTES = 2 ** 19;
/** The longest string that Node makes is just under twice this. */
const MOST_BYTES = 2 ** 28;

function partSubject(host: string, document: string, number: number): string {
  return `part.${host}.${document}.${number}`;
}

async function removeParts({ stream, host }: Link, document: string, first: number): Promise<void> {
  const places: number[] = [];
  for (;;) {
    const part = await stream.get(partSubject(host, document, first + places.length));
    if (!part) break;
    places.push(part.place);
  }
  // From the end, so that after a failure the rest can still be found.
  for (const place of places.reverse()) await stream.remove(place);
}

/** Sends one pending document. Gives whether there was any. */
export async function sendDocument(link: Link): Promise<boolean> {
  const { stream, table, host } = link;
  const pending = table.versions.entries().find(([, { isOwed }]) => isOwed);
  if (!pending) return false;
  const [document, version] = pending;
  const content = contentOf(table.store, document);
  const bytes = deflateRawSync(content, { level: 1 });
  const parts = Math.ceil(bytes.length / PART_BYTES);
  for (let number = 0; number < parts; number++) {
    const part = bytes.subarray(number * PART_BYTES, (number + 1) * PART_BYTES);
    await stream.put(partSubject(host, document, number), part);
  }
  const { time, lineage } = version;
  const digest = digestOf(content);
  await stream.put(`head.${document}`, encode({ time, digest, lineage, host, parts }));
  await removeParts(link, document, parts);
  await link.commit(() => table.versions.put(document, { ...version, digest, isOwed: false }));
  return true;
}

async function fetchContent({ stream }: Link, document: string, head: Head): Promise<unknown> {
  const parts: Uint8Array[] = [];
  while (parts.length < head.parts) {
    const part = await stream.get(partSubject(head.host, document, parts.length));
    if (!part) throw new BadRecord('a part is missing, as it is while a later version is being sent');
    parts.push(part.bytes);
  }
  const content = inflated(Buffer.concat(parts), MOST_BYTES);
  if (digestOf(content) !== head.digest) throw new BadRecord('its parts are those of another version');
  return parsed(content);
}

async function adopt(link: Link, document: string, head: Head): Promise<void> {
  const { table, log } = link;
  try {
    const content = await fetchContent(link, document, head);
    const aside = link.write(() => {
      // A command may have changed it meanwhile.
      collectDocuments(table);
      if (compareVersions(head, table.versions.get(document)) <= 0) return undefined;
      return adoptDocument(table, document, head, content);
    });
    if (aside) log.warn(`another host has another import of the same name, so ours is now ${aside}`);
  } catch (error) {
    // A RangeError is a count that the wordlist cannot hold.
    if (!(error instanceof BadRecord || error instanceof RangeError)) throw error;
    link.refuse(`head.${document}`, error);
  }
}

/** Acts on each head that has come. This host must have read all that it sent, since its own parts may be removed. */
export async function receiveDocuments(link: Link): Promise<void> {
  const { table } = link;
  for (const [document, { place, ...head }] of table.heads.entries()) {
    if (compareVersions(head, table.versions.get(document)) > 0) await adopt(link, document, head);
    if (head.host !== link.host) await removeParts(link, document, 0);
    link.write(() => {
      const ours = table.versions.get(document);
      const lead = compareVersions(head, ours);
      if (ours && lead <= 0) table.versions.put(document, { ...ours, isOwed: lead < 0 });
      if (table.heads.get(document)?.place === place) table.heads.remove(document);
    });
  }
}
