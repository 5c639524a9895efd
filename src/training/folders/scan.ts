// One look at the changed folders of one owner: it finds what came and went, and records what people
// decided. Labels and what was seen are written together, so an interrupted look loses and repeats nothing.
import type { Label } from '../../message/example.ts';
import { type Amendment, amend } from '../../store/amend.ts';
import { type FolderRecord, Memory } from '../../store/folders.ts';
import { noteRun } from '../../store/runs.ts';
import type { Store } from '../../store/store.ts';
import { type Folder, type Listing, labelOfRole, type Sighting } from './folder.ts';
import { arrived, type Leaving, left, NO_TRACE, type Trace } from './trace.ts';
import { traceFromTraining } from './trained.ts';
import { type Act, actOf, type Scene, withAct } from './user-actions.ts';

/** How many messages are held in memory, and written in one transaction. */
const SIGHTINGS_AT_ONCE = 500;

export interface Tally extends Record<Label, number> {
  /** How many of the new labels replaced the other one. */
  relabelled: number;
  /** How many messages were read, labelled or not. */
  read: number;
  /** How many folders could be looked at. */
  folders: number;
}

/** A folder with what is known of it. The look updates the record. */
export interface Visit {
  id: string;
  folder: Folder;
  record: FolderRecord;
}

export interface Change extends Visit {
  stamp: string | undefined;
  listing: Listing;
}

export interface LookContext {
  store: Store;
  tally: Tally;
  /** The id of the run of `train` that this look is part of, if any. */
  run?: string;
  /** Called between transactions. It may throw, to end the look. */
  onProgress?(): Promise<void>;
}

interface Batch {
  sightings: Sighting[];
  /** The keys that were read to their end, with the ids under each. */
  done: [key: string, ids: string[]][];
  /** The key that the batch ends in the middle of, with its ids so far. */
  begun?: [key: string, ids: string[]];
  /** The keys under which a message could not be read, in this batch or an earlier one. */
  missed: Set<string>;
}

export class Look {
  private readonly context: LookContext;
  private readonly memory: Memory;
  private readonly visits: Visit[];
  private readonly now: number;
  /** By id. Written last, or a message whose key changes would seem to leave its folder and return. */
  private readonly leavings = new Map<string, Leaving[]>();

  /** `visits` are all the folders of the owner, and `now` is from before any was listed. */
  constructor(context: LookContext, visits: Visit[], now: number) {
    this.context = context;
    this.memory = new Memory(context.store);
    this.visits = visits;
    this.now = now;
  }

  async take(changes: Change[]): Promise<void> {
    const compared = changes.map((change) => ({ change, ...this.compare(change) }));
    for (const { change, fresh } of compared) {
      const { record } = change;
      record.isBehind = (await this.takeIn(change, fresh)) < fresh.length;
      record.stamp = record.isBehind ? '' : (change.stamp ?? '');
      record.hasKeywords = true;
      if (!record.isBehind) record.lookedAt = this.now;
    }
    for (const { change, gone } of compared) {
      this.memory.writeEach(gone, (leaving) => this.memory.drop(change.record.owner, leaving));
    }
    this.memory.writeEach(changes, ({ id, record }) => this.memory.setRecord(id, record));
  }

  private compare({ id: folder, listing, record }: Change): { fresh: string[]; gone: Leaving[] } {
    const fresh = new Set(listing.keys);
    const when = { leftAt: listing.changedAt ?? this.now, isLeavingDated: listing.changedAt !== undefined };
    const gone = this.memory
      .keys(folder)
      .filter((key) => !fresh.delete(key))
      .map((key) => ({ folder, key, ...when }));
    for (const leaving of gone) {
      for (const id of this.memory.ids(folder, leaving.key)) {
        this.leavings.set(id, [...(this.leavings.get(id) ?? []), leaving]);
      }
    }
    record.unfinished = record.unfinished.filter((key) => listing.keys.has(key));
    return {
      fresh: [...new Set([...(record.hasKeywords ? fresh : listing.keys), ...record.unfinished])],
      gone,
    };
  }

  /** Gives how many of the keys could be read. */
  private async takeIn(change: Change, keys: string[]): Promise<number> {
    let batch: Batch = { sightings: [], done: [], missed: new Set() };
    let ids = new Set<string>();
    let taken = 0;
    for await (const found of change.listing.sight(keys)) {
      if ('done' in found) {
        batch.done.push([found.done, [...ids]]);
        ids = new Set();
      } else {
        if (this.memory.trace(change.record.owner, found.exactId) !== NO_TRACE) found.id = found.exactId;
        // A key is never cut off from its first sighting, and an mbox may repeat one message without end.
        if (ids.has(found.id)) continue;
        batch.sightings.push(found);
        if (ids.add(found.id).size === 1) continue;
      }
      if (batch.sightings.length < SIGHTINGS_AT_ONCE) continue;
      if ('key' in found) batch.begun = [found.key, [...ids]];
      taken += await this.settle(change, batch);
      batch = { sightings: [], done: [], missed: batch.missed };
    }
    return taken + (await this.settle(change, batch));
  }

  /** The trace as of this look, unless the message has only changed its key within `folder`. */
  private traceOf({ id: folder, record }: Visit, id: string): Trace {
    const trace = this.memory.trace(record.owner, id);
    if (trace.places.some((place) => place.folder === folder)) return trace;
    return (this.leavings.get(id) ?? []).reduce(left, trace);
  }

  /** Gives how many keys are now known. */
  private async settle(visit: Visit, { sightings, done, begun, missed }: Batch): Promise<number> {
    if (sightings.length + done.length === 0) return 0;
    const { store, tally, run } = this.context;
    const { id: folderId, folder, record } = visit;
    const scene: Scene = { ...record, folder: folderId, role: folder.role, now: this.now };
    const maker = { source: folder.source, user: folder.user, ...(run && { run }) };
    const now = Date.now();

    const acts = new Map<Sighting, Act>();
    const amendments: Amendment[] = [];
    for (const sighting of sightings) {
      // A file's time may be from before the clock was set back.
      sighting.time = Math.min(sighting.time, now);
      const seen = this.traceOf(visit, sighting.id);
      const trace = seen === NO_TRACE ? traceFromTraining(store, this.visits, folder, sighting) : seen;
      const act = actOf(scene, sighting, trace);
      if (!act) continue;
      const reading = await sighting.read();
      acts.set(sighting, act);
      if (reading) amendments.push({ ...reading, change: (entry) => withAct(entry, act, maker, Date.now()) });
      else missed.add(sighting.key);
    }

    const known = done.filter(([key]) => !missed.has(key));
    const unfinished = new Set(begun ? [...record.unfinished, begun[0]] : record.unfinished);
    for (const [key] of known) unfinished.delete(key);
    record.unfinished = [...unfinished];
    const amended = store.write(() => {
      for (const sighting of sightings) {
        if (!missed.has(sighting.key)) this.noteArrival(visit, sighting, acts.get(sighting));
      }
      for (const [key, ids] of begun ? [...known, begun] : known) this.memory.setIds(folderId, key, ids);
      this.memory.setRecord(folderId, record);
      const labels = amend(store, amendments);
      // With its first label, so that a pass that is interrupted can be taken back too.
      if (run && labels.some(({ before, after }) => after !== before)) noteRun(store, run);
      return labels;
    });
    for (const { before, after } of amended) {
      if (after && after !== before) tally[after]++;
      if (before && after !== before) tally.relabelled++;
    }
    tally.read += sightings.length;
    await this.context.onProgress?.();
    return known.length;
  }

  private noteArrival(
    { id: folderId, folder, record }: Visit,
    sighting: Sighting,
    act: Act | undefined,
  ): void {
    const { key, keyword } = sighting;
    const place = {
      folder: folderId,
      key,
      label: labelOfRole(folder.role),
      at: this.now,
      ...(keyword && { keyword }),
    };
    const trace = arrived(this.memory.trace(record.owner, sighting.id), place);
    trace.seen = sighting.seen;
    trace.marked ||= sighting.answered;
    if (act) trace.act = { label: act.label, time: act.time };
    this.memory.setTrace(record.owner, sighting.id, trace);
  }
}
