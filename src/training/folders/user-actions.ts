// Which sightings show that a person acted, and how such an act enters the ledger. It is the table in
// docs/folders.md. All is pure.

import type { Label } from '../../message/example.ts';
import {
  type Entry,
  type LabelEvent,
  lastChange,
  type Maker,
  withEvent,
  withLabel,
} from '../../store/entry.ts';
import { MINUTE } from '../../time.ts';
import { AUTOMATIC, isFolderSource } from '../label.ts';
import { CLOCK_STEP, labelOfRole, type Role, type Sighting } from './folder.ts';
import type { Place, Trace } from './trace.ts';

/** How far the clocks of two hosts may differ. A time further ahead was written before a clock was set back. */
const CLOCK_SKEW = MINUTE;

/** A person's decision, made no sooner than `since` and no later than `time`. */
export interface Act {
  label: Label;
  since: number;
  time: number;
}

/** What is known of the folder that a message is sighted in. */
export interface Scene {
  folder: string;
  role: Role;
  /** When the folder was last found without the message, or 0 at the first look. */
  lookedAt: number;
  /** When this look began. */
  now: number;
  /** Whether earlier looks noted keywords. */
  hasKeywords?: boolean;
}

function isFiltered({ verdict, accused }: Sighting): boolean {
  return verdict === 'Spam' || accused;
}

/** Whether it lies where no delivery would have put it, so that it was moved before any look saw it. */
function isFiledByHand(role: Role, sighting: Sighting): boolean {
  if (role === 'archive') return true;
  // Without a verdict of ours, nothing shows that it was delivered anywhere else.
  if (!sighting.verdict || isFiltered(sighting) || sighting.keyword === 'notjunk') return false;
  return role === 'junk' || (role === 'quarantine' && sighting.verdict === 'Ham');
}

/** Whether it is older than the last look, and so was hidden from that, as by a missing mount. */
function wasHidden({ lookedAt, now }: Scene, { time }: Sighting): boolean {
  return lookedAt <= now && time < lookedAt - CLOCK_STEP;
}

/** Whether an earlier look found it in another folder, and a person must have brought it from there. */
function wasMoved(scene: Scene, sighting: Sighting, { places, leftAt }: Trace): boolean {
  // A folder that is new to us may be an old one under a new name, or may have had its copy all along.
  if (scene.lookedAt === 0 || wasHidden(scene, sighting))
    return leftAt > 0 && places.some(({ label }) => label !== labelOfRole(scene.role));
  return places.some(({ at }) => at !== scene.now);
}

/** An act that was seen after another is the later one, whatever the clock says. */
function afterLastAct({ label, since, time }: Act, trace: Trace): Act {
  const earliest = trace.act ? trace.act.time + 1 : 0;
  return { label, since: Math.max(since, earliest), time: Math.max(time, earliest) };
}

function move(scene: Scene, sighting: Sighting, trace: Trace): Act {
  // Reading a message changes its own time, but not that of the folder that it left.
  const isDated = trace.isLeavingDated && trace.leftAt > scene.lookedAt;
  const time = isDated ? Math.min(sighting.time, trace.leftAt) : sighting.time;
  const lastSeen = Math.max(scene.lookedAt, ...trace.places.map(({ at }) => at));
  // Other mail changes that folder too, so after new flags the two times date the move only if they agree.
  const hasNewFlags = sighting.seen !== trace.seen || (sighting.answered && !trace.marked);
  const isExact = isDated && (!hasNewFlags || Math.abs(sighting.time - trace.leftAt) < CLOCK_STEP);
  return afterLastAct({ label: labelOfRole(scene.role), since: isExact ? time : lastSeen, time }, trace);
}

function arrival(scene: Scene, sighting: Sighting, trace: Trace): Act | undefined {
  if (trace.places.some(({ folder }) => folder === scene.folder)) return undefined;
  if (wasMoved(scene, sighting, trace)) return move(scene, sighting, trace);
  if (!isFiledByHand(scene.role, sighting)) return undefined;
  const since = wasHidden(scene, sighting) ? 0 : scene.lookedAt;
  return { label: labelOfRole(scene.role), since, time: sighting.time };
}

/** The label that its keyword gives, where `before` is how an earlier look found it, if one did. */
function labelOfKeyword(scene: Scene, sighting: Sighting, trace: Trace, before?: Place): Label | undefined {
  const { keyword } = sighting;
  if (before ? keyword === before.keyword : sighting.keywordInHeader || trace.act) return undefined;
  const isInJunk = labelOfRole(scene.role) === 'spam';
  if (keyword === 'junk') {
    // Delivery rules set it on what a filter called spam, and some clients on all that lies in Junk.
    const isEcho = isInJunk || (before ? before.label === 'spam' : isFiltered(sighting));
    return isEcho && !(isInJunk && trace.act) ? undefined : 'spam';
  }
  if (keyword === 'passed') return before?.keyword === 'junk' ? 'ham' : undefined;
  // It may have had the keyword before someone moved it to Junk.
  const mayBeStale = isInJunk && (before ? before.folder !== scene.folder : !isFiltered(sighting));
  return keyword === 'notjunk' && !mayBeStale ? 'ham' : undefined;
}

function keywordSet(scene: Scene, sighting: Sighting, trace: Trace): Act | undefined {
  const last = trace.places.findLast(({ folder }) => folder === scene.folder) ?? trace.places.at(-1);
  const before = scene.hasKeywords ? last : undefined;
  const label = labelOfKeyword(scene, sighting, trace, before);
  const since = before ? Math.max(scene.lookedAt, before.at) : 0;
  return label && afterLastAct({ label, since, time: sighting.time }, trace);
}

/** An answer is the weakest act: it is dated so that it undoes no other kind of label, and no forgetting. */
function answer(scene: Scene, sighting: Sighting, trace: Trace): Act | undefined {
  const isNew = sighting.answered && !trace.marked && (trace.places.length > 0 || !sighting.flagsInHeader);
  if (!isNew || trace.act || labelOfRole(scene.role) === 'spam') return undefined;
  return { label: 'ham', since: 0, time: sighting.time };
}

/** What a person did, if anything, given where this delivery was seen before. */
export function actOf(scene: Scene, sighting: Sighting, trace: Trace): Act | undefined {
  if (sighting.outgoing) return undefined;
  const act = [arrival, keywordSet, answer]
    .map((rule) => rule(scene, sighting, trace))
    .find((found) => found && !(found.label === 'ham' && sighting.keyword === 'junk'));
  // Tidying from one ham folder to another says nothing new.
  return act?.label === trace.act?.label ? undefined : act;
}

/**
 * Records an act. Where it may be older than something in the entry, it is taken to be: it is void after
 * forgetting and expiry, and goes behind a label from review or the command line.
 */
export function withAct(entry: Entry, act: Act, maker: Maker, now: number): Entry {
  if (act.since > 0 && lastChange(entry) > now + CLOCK_SKEW)
    return withLabel(entry, { ...maker, label: act.label, time: now });
  if (entry.clearedAt > act.since) return entry;
  const maybeLater = entry.decisions.filter(({ time }) => time >= act.since);
  const isKnown = ({ source, user, label }: LabelEvent): boolean =>
    label === null ? act.since === 0 || user === maker.user : source === maker.source && user === maker.user;
  if (maybeLater.some(isKnown)) return entry;
  const given = maybeLater.find(
    (other) => other.label && !isFolderSource(other.source) && other.source !== AUTOMATIC,
  );
  const time = Math.floor(Math.min(act.time, (given?.time ?? Infinity) - 1));
  return withEvent(entry, { ...maker, label: act.label, time });
}
