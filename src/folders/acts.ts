// Which sightings show that a person acted, and how such an act enters the ledger. All is pure.
import type { Label } from '../message/example.ts';
import { type Decision, type Entry, withDecision } from '../store/entry.ts';
import { AUTOMATIC } from '../training/label.ts';
import { CLOCK_STEP, labelOfRole, type Role, type Sighting } from './folder.ts';
import { NO_TRACE, type Trace } from './trace.ts';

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
  /** Whether more is delivered there than its role says: see `couldBeDelivered`. */
  receives: boolean;
}

/** Whether it lies where only a rule or a person could have put it, and nothing but its past tells which. */
export function isStray(role: Role, { verdict }: Sighting): boolean {
  return role === 'other' || (role === 'inbox' && verdict === 'Spam');
}

/** Whether it could lie there without anyone having done a thing. */
function couldBeDelivered({ role, receives }: Scene, sighting: Sighting): boolean {
  const { verdict, accused } = sighting;
  if (isStray(role, sighting)) return receives;
  if (role === 'junk') return verdict === 'Spam' || accused;
  if (role === 'quarantine') return verdict !== 'Ham';
  return role === 'inbox';
}

/** Whether an earlier look found it in another folder, and a person must have brought it from there. */
function wasMoved(scene: Scene, { places, leftAt }: Trace): boolean {
  // A folder that is new to us may be an old one under a new name, or may have had its copy all along.
  if (scene.lookedAt === 0)
    return leftAt > 0 && places.some(({ label }) => label !== labelOfRole(scene.role));
  return places.some(({ at }) => at < scene.now);
}

function arrival(scene: Scene, sighting: Sighting, trace: Trace): Act | undefined {
  const label = labelOfRole(scene.role);
  // Tidying from one ham folder to another says nothing new.
  if (trace.act?.label === label) return undefined;
  if (!wasMoved(scene, trace)) {
    return couldBeDelivered(scene, sighting)
      ? undefined
      : { label, since: scene.lookedAt, time: sighting.time };
  }
  // Reading a message changes its own time, but not that of the folder that it left.
  const isDated = trace.isLeavingDated && trace.leftAt > scene.lookedAt;
  const latest = isDated ? Math.min(sighting.time, trace.leftAt) : sighting.time;
  const time = Math.max(latest, (trace.act?.time ?? 0) + 1);
  const lastSeen = Math.max(scene.lookedAt, ...trace.places.map(({ at }) => at));
  // Other mail changes that folder too, so after new flags the two times date the move only if they agree.
  const hasNewFlags = sighting.seen !== trace.seen || (sighting.marked && !trace.marked);
  const isExact = isDated && (!hasNewFlags || Math.abs(sighting.time - trace.leftAt) < CLOCK_STEP);
  return { label, since: isExact ? time : lastSeen, time };
}

/** A flag is weaker than a move: it is dated so that it undoes no other kind of label, and no forgetting. */
function marking(scene: Scene, sighting: Sighting, trace: Trace): Act | undefined {
  const isNewMark = sighting.marked && !trace.marked && (trace !== NO_TRACE || !sighting.flagsInHeader);
  if (!isNewMark || trace.act) return undefined;
  return { label: labelOfRole(scene.role), since: 0, time: sighting.time };
}

/** What a person did, if anything, given where this delivery was seen before. */
export function actOf(scene: Scene, sighting: Sighting, trace: Trace): Act | undefined {
  if (sighting.outgoing) return undefined;
  const hasStayed = trace.places.some(({ folder }) => folder === scene.folder);
  // What is older than the last look was hidden from that, as by a missing mount, and has not just come.
  const lookedAt = sighting.time < scene.lookedAt - CLOCK_STEP ? 0 : scene.lookedAt;
  const act = hasStayed ? undefined : arrival({ ...scene, lookedAt }, sighting, trace);
  return act ?? marking(scene, sighting, trace);
}

function isFromFolders({ source }: Decision): boolean {
  return /^(folder|imap):/.test(source);
}

/**
 * Records an act. Where it may be older than something in the entry, it is taken to be: it is void after
 * forgetting and expiry, and goes behind a label from review or the command line.
 */
export function withAct(entry: Entry, act: Act, maker: Pick<Decision, 'source' | 'user'>): Entry {
  if (entry.clearedAt > act.since) return entry;
  const maybeLater = entry.decisions.filter(({ time }) => time >= act.since);
  const isKnown = ({ source, user, label }: Decision): boolean =>
    label === null ? act.since === 0 || user === maker.user : source === maker.source && user === maker.user;
  if (maybeLater.some(isKnown)) return entry;
  const given = maybeLater.find(
    (other) => other.label && !isFromFolders(other) && other.source !== AUTOMATIC,
  );
  const time = Math.floor(Math.min(act.time, (given?.time ?? Infinity) - 1));
  return withDecision(entry, { ...maker, label: act.label, time });
}
