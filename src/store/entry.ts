// What the ledger knows of one message, and the rules by which it changes. All is pure: a rule that
// changes nothing gives back the very entry that it was given.
import type { Label } from '../message/example.ts';

export interface LabelEvent {
  /** Where it was made: a kind, such as `review`, or a kind and a place, such as `train:/home/ann/spam`. */
  source: string;
  /** Who made it, or '' where that is not known. */
  user: string;
  /** The id of the run of `train` that it was made in, if any. */
  run?: string;
  /** Set where a command made it in the name of `user`. */
  forUser?: true;
  /** When it was made, in milliseconds since 1970. */
  time: number;
  /** null once it is taken back. It stays as a tombstone, so that an older copy of it cannot return. */
  label: Label | null;
}

/** Who gave a label, and where. A maker's new label replaces their last; another maker's or run's only overrules it. */
export type Maker = Omit<LabelEvent, 'time' | 'label'>;

/** How many times a message counts while it has this label, and the run that set that. */
interface Repeats {
  count: number;
  label: Label;
  run?: string;
}

export interface Entry {
  /** The label events: one for each maker, oldest first. */
  decisions: LabelEvent[];
  /** When the whole message was forgotten or expired, or 0. No event up to that time counts. */
  clearedAt: number;
  /** When its example was stored, or 0 while it has none. */
  storedAt: number;
  /** Set by repetitive training, and reset by a new label. `before` returns if the run that did so is taken back. */
  repeats?: Repeats & { time: number; before?: Repeats };
}

/** How many runs' events are kept for one source and user. Mail in both a spam and a ham folder gets two every night. */
const MOST_RUNS = 50;

/** The `clearedAt` of our own mail. It is later than any label event, on every host and in every format. */
export const OWN_MAIL = Number.MAX_VALUE;

export const NO_ENTRY: Entry = { decisions: [], clearedAt: 0, storedAt: 0 };

export function latestEvent(entry: Entry): LabelEvent | undefined {
  return entry.decisions.findLast((event) => event.label !== null);
}

export function labelOf(entry: Entry): Label | undefined {
  return latestEvent(entry)?.label ?? undefined;
}

/** Whether folder learning gave the label, from the disk or over IMAP. */
export function isFolderSource(source: string): boolean {
  return /^(folder|imap):/.test(source);
}

/** Whether a user gave the label, and not the postmaster. */
export function isUsers({ source, forUser }: Maker): boolean {
  return forUser || isFolderSource(source) || source === 'imapsieve';
}

/** Who answers for a label: the user who gave it, or else its source. `forget` takes either by that word. */
export function labellerOf(maker: Maker): string {
  return isUsers(maker) && maker.user ? `user ${maker.user}` : `source ${maker.source}`;
}

export function repeatsOf(entry: Entry): number {
  return entry.repeats && entry.repeats.label === labelOf(entry) ? entry.repeats.count : 1;
}

export function lastChange(entry: Entry): number {
  return Math.max(entry.clearedAt, entry.decisions.at(-1)?.time ?? 0, entry.repeats?.time ?? 0);
}

/** `now`, unless the entry holds a later time: what a person does last must win, whatever the clocks say. */
export function timeAfter(entry: Entry, now: number): number {
  return Math.max(now, lastChange(entry) + 1);
}

function sameButForRun(a: Maker, b: Maker): boolean {
  return a.source === b.source && a.user === b.user && a.forUser === b.forUser;
}

function sameMaker(a: Maker, b: Maker): boolean {
  return sameButForRun(a, b) && a.run === b.run;
}

function makerKey({ source, user, run, forUser }: Maker): string {
  return `${source}\n${user}\n${run ?? ''}\n${forUser ?? ''}`;
}

/** By time, and then by content, so that every host puts the same events in the same order. */
function compare(a: LabelEvent, b: LabelEvent): number {
  if (a.time !== b.time) return a.time - b.time;
  const [first, second] = [a, b].map((event) => `${event.label}\n${makerKey(event)}`);
  return Number(first > second) - Number(first < second);
}

/** Adds an event as of its own time. It is void if its maker has a later one, or the message was cleared since. */
export function withEvent(entry: Entry, event: LabelEvent): Entry {
  const earlier = entry.decisions.find((other) => sameMaker(other, event));
  if (event.time <= entry.clearedAt || (earlier && compare(event, earlier) <= 0)) return entry;
  const decisions = [...entry.decisions.filter((other) => other !== earlier), event].sort(compare);
  const dropped = decisions.filter((other) => sameButForRun(other, event)).at(-MOST_RUNS - 1);
  return dropped === event ? entry : { ...entry, decisions: decisions.filter((other) => other !== dropped) };
}

/** Adds a label that a person gives now. Saying again what already stands changes nothing. */
export function withLabel(entry: Entry, event: LabelEvent & { label: Label }): Entry {
  const overruling = entry.decisions.findLastIndex(({ label }) => label && label !== event.label);
  const standing = entry.decisions.slice(overruling + 1);
  if (standing.some((other) => other.label && sameButForRun(other, event))) return entry;
  return withEvent(entry, { ...event, time: timeAfter(entry, event.time) });
}

/** Takes back the chosen events. The latest of the others, if there is one, gives the label. */
export function without(entry: Entry, isChosen: (event: LabelEvent) => boolean, now: number): Entry {
  const time = timeAfter(entry, now);
  return entry.decisions
    .filter((event) => event.label !== null && isChosen(event))
    .reduce((rest, event) => withEvent(rest, { ...event, time, label: null }), entry);
}

/** Voids every event up to `time`, also those that a folder pass or another host has yet to bring. */
export function clearedUpTo(entry: Entry, time: number): Entry {
  if (time <= entry.clearedAt) return entry;
  return { ...entry, clearedAt: time, decisions: entry.decisions.filter((event) => event.time > time) };
}

/** Marks mail that we wrote ourselves, such as the digest: it passes as Ham, and can never be learnt. */
export function asOwnMail(entry: Entry): Entry {
  return clearedUpTo(entry, OWN_MAIL);
}

export function isOwnMail(entry: Entry): boolean {
  return entry.clearedAt === OWN_MAIL;
}

export function replacingRepeats(
  entry: Entry,
  count: number,
  label: Label,
  now: number,
  run?: string,
): Entry {
  const repeats = { count, label, time: timeAfter(entry, now), ...(run && { run }) };
  if (!run || !entry.repeats) return { ...entry, repeats };
  const { time: _, before: earlier, ...replaced } = entry.repeats;
  const before = replaced.run === run ? earlier : replaced;
  return { ...entry, repeats: { ...repeats, ...(before && { before }) } };
}

export function withRepeats(entry: Entry, count: number, now: number, run?: string): Entry {
  const label = labelOf(entry);
  return !label || count === repeatsOf(entry) ? entry : replacingRepeats(entry, count, label, now, run);
}

/** Takes back the repeats that `run` set, unless a later run has replaced them. */
export function withoutRepeats(entry: Entry, run: string, now: number): Entry {
  if (entry.repeats?.run !== run) return entry;
  const { label, before = { count: 1, label } } = entry.repeats;
  return { ...entry, repeats: { ...before, time: timeAfter(entry, now) } };
}

/** Whether these rules could have made it: one event for each maker, in order, and none that is void. */
export function isWellOrdered({ decisions, clearedAt }: Entry): boolean {
  const makers = new Set(decisions.map(makerKey));
  const follows = (event: LabelEvent, at: number): boolean =>
    at === 0 ? event.time > clearedAt : compare(decisions[at - 1], event) <= 0;
  return makers.size === decisions.length && decisions.every(follows);
}

function laterRepeats(ours: Entry['repeats'], theirs: Entry['repeats']): Entry['repeats'] {
  if (!ours || !theirs) return ours ?? theirs;
  const lead = theirs.time - ours.time || theirs.count - ours.count || theirs.label.localeCompare(ours.label);
  return lead > 0 ? theirs : ours;
}

/**
 * What two hosts know of one message, together. The order of the two makes no difference. Of two examples
 * the one that was stored first is kept, so `storedAt` tells whose that is.
 */
export function merged(ours: Entry, theirs: Entry): Entry {
  const decided = theirs.decisions.reduce(withEvent, clearedUpTo(ours, theirs.clearedAt));
  const stored = [ours.storedAt, theirs.storedAt].filter((time) => time > 0);
  const storedAt = labelOf(decided) ? Math.min(...stored) : 0;
  const repeats = laterRepeats(ours.repeats, theirs.repeats);
  if (decided === ours && storedAt === ours.storedAt && repeats === ours.repeats) return ours;
  return { ...decided, storedAt, ...(repeats && { repeats }) };
}
