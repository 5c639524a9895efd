// Mail as the page and the terminal show it. Every text here has passed `printable`, so none of it can
// steer a terminal or reorder what stands beside it.
import type { Classifier } from '../filter/classifier.ts';
import { storedTask } from '../filter/scan.ts';
import type { Reading } from '../message/example.ts';
import type { Link } from '../message/links.ts';
import { readable } from '../message/readable.ts';
import { printable, printableLines } from '../printable.ts';
import { type Band, type Cutoffs, type Evidence, strongestFirst } from '../scoring/scorer.ts';
import { queuedExample } from '../store/queue.ts';
import type { Waiting } from '../store/tables.ts';
import { tokenize } from '../tokens/tokenize.ts';
import { wordsOf, Zone } from '../tokens/tokens.ts';
import type { Group, Item } from './groups.ts';
import { highlight, type Piece } from './highlight.ts';
import type { ReviewQueue } from './queue.ts';
import { reasonsOf } from './reasons.ts';

export type Summary = Waiting & { id: string };

/** A group, with the summary of its most typical member. */
export interface GroupSummary extends Summary {
  ids: string[];
  band: Band;
  /** How many different senders and subjects the members have. */
  senders: number;
  subjects: number;
  /** How many members are also held. */
  held: number;
  skipped: boolean;
}

export interface Member extends Summary {
  /** Words that it has and the member shown lacks, for the first few members. */
  differs?: string[];
}

export interface MessageDetails {
  fields: { name: string; value: Piece[] }[];
  text: Piece[];
  links: Link[];
  attachments: { name: string; type: string }[];
  /** By the model as it is now. */
  band: Band;
  spamicity: number;
  cutoffs: Cutoffs;
  reasons: string[];
  evidence: Evidence[];
}

const EVIDENCE_EACH_WAY = 6;
const COMPARED_MEMBERS = 40;
const DIFFERING_WORDS = 12;

export function summaryOf(id: string, { from, subject, time, spamicity, envelope }: Waiting): Summary {
  return {
    id,
    from: printable(from),
    subject: printable(subject),
    time,
    spamicity,
    envelope: {
      from: printable(envelope.from),
      to: envelope.to.map(printable),
      client: envelope.client && printable(envelope.client),
      helo: envelope.helo && printable(envelope.helo),
    },
  };
}

export function groupSummary(queue: ReviewQueue, group: Group): GroupSummary {
  const [first] = group;
  return {
    ...summaryOf(first.fingerprint, first),
    ids: group.map(({ fingerprint }) => fingerprint),
    band: first.band,
    senders: new Set(group.map(({ from }) => from)).size,
    subjects: new Set(group.map(({ subject }) => subject)).size,
    held: group.filter(({ fingerprint }) => queue.quarantine.copiesOf(fingerprint).length > 0).length,
    skipped: first.skippedAt > 0,
  };
}

/** `shown`, one copy from each other sender, then the least alike, so that an odd one cannot hide far down. */
function oddestFirst(shown: Item): Item[] {
  const senders = new Set([shown.from]);
  const byLikeness = [...shown.family.members].sort((a, b) => a.likeness - b.likeness || a.time - b.time);
  const strangers = byLikeness.filter(({ from }) => !senders.has(from) && senders.add(from));
  return [...new Set([shown, ...strangers, ...byLikeness])];
}

/** The message, and then its near copies. Empty if it no longer waits. */
export function membersOf(queue: ReviewQueue, fingerprint: string): Member[] {
  const wordsIn = (item: Item): Set<string> =>
    wordsOf(tokenize(queuedExample(queue.store, item.fingerprint) ?? { fields: [], parts: [] }), [Zone.text]);
  const shown = queue.backlog.items.get(fingerprint);
  if (!shown) return [];
  const known = wordsIn(shown);
  return oddestFirst(shown).map((item, at) => {
    const summary = summaryOf(item.fingerprint, item);
    if (at > COMPARED_MEMBERS) return summary;
    const differs = [...wordsIn(item)].filter((word) => !known.has(word));
    return { ...summary, differs: differs.slice(0, DIFFERING_WORDS).map(printable) };
  });
}

/** The labels of its `recipients` count among the reasons. */
export function messageDetails(
  classifier: Classifier,
  message: Reading,
  recipients: string[] = [],
): MessageDetails {
  const { example } = message;
  const { fields, text, links, attachments } = readable(example);
  const { band, spamicity } = classifier.score(example);
  const evidence = classifier.missing ? [] : classifier.scorer.explain(example);
  const { tokensOf, cutoffs } = classifier.scorer;
  const words = wordsOf(tokensOf(example));
  const visible = evidence.filter(({ token }) => words.has(token));
  const strongest = strongestFirst(
    [1, -1].flatMap((sign) => evidence.filter(({ weight }) => sign * weight > 0).slice(0, EVIDENCE_EACH_WAY)),
  );
  return {
    fields: fields.map(([name, value]) => ({
      name,
      value: highlight(printable(value), visible, tokensOf, name),
    })),
    text: highlight(printableLines(text), visible, tokensOf),
    links: links.map(({ host, posesAs }) => ({
      host: printable(host),
      posesAs: posesAs && printable(posesAs),
    })),
    attachments: attachments.map(({ name, type }) => ({ name: printable(name), type: printable(type) })),
    band,
    spamicity,
    cutoffs,
    reasons: reasonsOf(classifier, storedTask(classifier.store, message, ...recipients)),
    evidence: strongest.map(({ token, weight }) => ({ token: printable(token), weight })),
  };
}
