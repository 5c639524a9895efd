// Which observations show a user action, and how that enters the ledger. This is the table in
// docs/folders.md. It is pure.
import type { Label } from '../../message/example.ts';
import {
  type Entry,
  isFolderSource,
  type LabelEvent,
  lastChange,
  type Maker,
  withEvent,
  withLabel,
} from '../../store/entry.ts';
import type { History, Place } from '../../store/folders.ts';
import { MINUTE } from '../../time.ts';
import { AUTOMATIC } from '../label.ts';
import { CLOCK_STEP, type Observation } from './folder.ts';
import { labelOfRole, type Role } from './roles.ts';

/** How far the clocks of two hosts may differ. A time further ahead was written before a clock was set back. */
const CLOCK_SKEW = MINUTE;

/** A label that a user gave by moving, marking or answering a message, no sooner than `since` and no later than `time`. */
export interface UserAction {
  label: Label;
  since: number;
  time: number;
}

/** The scan of the folder in which a message is found. */
export interface FolderScan {
  folder: string;
  role: Role;
  /** When the folder was last found without the message, or 0 at the first scan. */
  lookedAt: number;
  /** When this scan began. */
  now: number;
  /** Whether earlier scans noted keywords. */
  hasKeywords?: boolean;
}

function wasCalledSpam({ verdict, flaggedSpam }: Observation): boolean {
  return verdict === 'Spam' || flaggedSpam;
}

/** Whether it is where no delivery would have put it, so it was moved before any scan saw it. */
function isFiledByHand(role: Role, found: Observation): boolean {
  if (role === 'archive') return true;
  // Without a verdict of ours, nothing shows that it was delivered anywhere else.
  if (!found.verdict || wasCalledSpam(found) || found.keyword === 'notjunk') return false;
  return role === 'junk' || (role === 'quarantine' && found.verdict === 'Ham');
}

/** Whether it is older than the last scan, which must have missed it, as when a disk was not mounted. */
function wasHidden({ lookedAt, now }: FolderScan, { time }: Observation): boolean {
  return lookedAt <= now && time < lookedAt - CLOCK_STEP;
}

/** Whether an earlier scan found it in another folder, and a person must have brought it from there. */
function wasMoved(scan: FolderScan, found: Observation, { places, leftAt }: History): boolean {
  // A folder that is new to us may be an old one under a new name, or may have had its copy all along.
  if (scan.lookedAt === 0 || wasHidden(scan, found))
    return leftAt > 0 && places.some(({ label }) => label !== labelOfRole(scan.role));
  return places.some(({ at }) => at !== scan.now);
}

/** An action that was seen after another is the later one, whatever the clock says. */
function afterLastAction({ label, since, time }: UserAction, history: History): UserAction {
  const earliest = history.act ? history.act.time + 1 : 0;
  return { label, since: Math.max(since, earliest), time: Math.max(time, earliest) };
}

function move(scan: FolderScan, found: Observation, history: History): UserAction {
  // The file's time also changes when it is read, so the time of the folder that it left may be closer.
  const isDated = history.isLeavingDated && history.leftAt > scan.lookedAt;
  const time = isDated ? Math.min(found.time, history.leftAt) : found.time;
  const lastSeen = Math.max(scan.lookedAt, ...history.places.map(({ at }) => at));
  // Other mail changes that folder too, so after new flags the two times date the move only if they agree.
  const hasNewFlags = found.seen !== history.seen || (found.answered && !history.marked);
  const isExact = isDated && (!hasNewFlags || Math.abs(found.time - history.leftAt) < CLOCK_STEP);
  return afterLastAction({ label: labelOfRole(scan.role), since: isExact ? time : lastSeen, time }, history);
}

function arrival(scan: FolderScan, found: Observation, history: History): UserAction | undefined {
  if (history.places.some(({ folder }) => folder === scan.folder)) return undefined;
  if (wasMoved(scan, found, history)) return move(scan, found, history);
  if (!isFiledByHand(scan.role, found)) return undefined;
  const since = wasHidden(scan, found) ? 0 : scan.lookedAt;
  return { label: labelOfRole(scan.role), since, time: found.time };
}

/** The label that its keyword gives, where `before` is how an earlier scan found it, if one did. */
function labelOfKeyword(
  scan: FolderScan,
  found: Observation,
  history: History,
  before?: Place,
): Label | undefined {
  const { keyword } = found;
  if (before ? keyword === before.keyword : found.keywordInHeader || history.act) return undefined;
  const isInJunk = labelOfRole(scan.role) === 'spam';
  if (keyword === 'junk') {
    // Delivery rules set it on what a filter called spam, and some clients on all mail in Junk.
    const isEcho = isInJunk || (before ? before.label === 'spam' : wasCalledSpam(found));
    return isEcho && !(isInJunk && history.act) ? undefined : 'spam';
  }
  if (keyword === 'passed') return before?.keyword === 'junk' ? 'ham' : undefined;
  // It may have had the keyword before someone moved it to Junk.
  const mayBeStale = isInJunk && (before ? before.folder !== scan.folder : !wasCalledSpam(found));
  return keyword === 'notjunk' && !mayBeStale ? 'ham' : undefined;
}

function keywordSet(scan: FolderScan, found: Observation, history: History): UserAction | undefined {
  const last = history.places.findLast(({ folder }) => folder === scan.folder) ?? history.places.at(-1);
  const before = scan.hasKeywords ? last : undefined;
  const label = labelOfKeyword(scan, found, history, before);
  const since = before ? Math.max(scan.lookedAt, before.at) : 0;
  return label && afterLastAction({ label, since, time: found.time }, history);
}

/** An answer is the weakest action. With `since` 0, it overrules no other label and no `forget`. */
function answer(scan: FolderScan, found: Observation, history: History): UserAction | undefined {
  const isNew = found.answered && !history.marked && (history.places.length > 0 || !found.flagsInHeader);
  if (!isNew || history.act || labelOfRole(scan.role) === 'spam') return undefined;
  return { label: 'ham', since: 0, time: found.time };
}

/** What a person did, if anything, given where this delivery was seen before. */
export function userActionOf(scan: FolderScan, found: Observation, history: History): UserAction | undefined {
  if (found.outgoing) return undefined;
  const action = [arrival, keywordSet, answer]
    .map((rule) => rule(scan, found, history))
    .find((one) => one && !(one.label === 'ham' && found.keyword === 'junk'));
  // Tidying from one ham folder to another says nothing new.
  return action?.label === history.act?.label ? undefined : action;
}

/**
 * Adds an action to a ledger entry. Where their order is unknown, the action counts as the older: it is
 * dropped after `forget` or expiry, and is dated before a label from review or the command line.
 */
export function withUserAction(entry: Entry, action: UserAction, maker: Maker, now: number): Entry {
  if (action.since > 0 && lastChange(entry) > now + CLOCK_SKEW)
    return withLabel(entry, { ...maker, label: action.label, time: now });
  if (entry.clearedAt > action.since) return entry;
  const maybeLater = entry.decisions.filter(({ time }) => time >= action.since);
  const isKnown = ({ source, user, label }: LabelEvent): boolean =>
    label === null
      ? action.since === 0 || user === maker.user
      : source === maker.source && user === maker.user;
  if (maybeLater.some(isKnown)) return entry;
  const given = maybeLater.find(
    (other) => other.label && !isFolderSource(other.source) && other.source !== AUTOMATIC,
  );
  const time = Math.floor(Math.min(action.time, (given?.time ?? Infinity) - 1));
  return withEvent(entry, { ...maker, label: action.label, time });
}
