// Scans the changed folders of one owner: finds the mail that came and went, and labels what users acted on.
// Labels and observations are written in one transaction, so an interrupted scan loses and repeats nothing.
import type { Label } from '../../message/example.ts';
import { type Amendment, amend } from '../../store/amend.ts';
import { latestEvent } from '../../store/entry.ts';
import * as stored from '../../store/folders.ts';
import { type Departure, type FolderRecord, type History, NO_HISTORY } from '../../store/folders.ts';
import { entryOf, trainedExample } from '../../store/ledger.ts';
import { noteRun } from '../../store/runs.ts';
import type { Store } from '../../store/store.ts';
import { evidenceOf } from './evidence.ts';
import type { Folder, Listing, Observation } from './folder.ts';
import { labelOfRole } from './roles.ts';
import { type UserAction, userActionOf, withUserAction } from './user-actions.ts';

/** How many messages are held in memory, and written in one transaction. */
const BATCH_SIZE = 500;
const TRAINED_FOLDER = /^train:(.+?)(?:\/cur|\/new)?$/;

export interface Tally extends Record<Label, number> {
  /** How many of the new labels replaced the other one. */
  relabelled: number;
  /** How many messages were read, labelled or not. */
  read: number;
  /** How many folders could be checked. */
  folders: number;
}

/** A folder with its record in the store, which the scan updates. */
export type KnownFolder = Folder & { id: string; record: FolderRecord };

export type ChangedFolder = KnownFolder & { newStamp: string | undefined; listing: Listing };

interface Scan {
  store: Store;
  run?: string;
  tally: Tally;
  onProgress?(): Promise<void>;
  /** All the folders of the owner. */
  owned: KnownFolder[];
  /** From before any of them was listed. */
  now: number;
  /** By message id. Written last, or a message whose key changes would seem to leave its folder and return. */
  departures: Map<string, Departure[]>;
}

interface Batch {
  observations: Observation[];
  /** The keys that were read to their end, with the ids under each. */
  done: [key: string, ids: string[]][];
  /** The key that the batch ends in the middle of, with its ids so far. */
  begun?: [key: string, ids: string[]];
  /** The keys under which a message could not be read, in this batch or an earlier one. */
  missed: Set<string>;
}

export async function scanChanges(scan: Scan, changed: ChangedFolder[]): Promise<void> {
  const { store } = scan;
  const compared = changed.map((folder) => ({ folder, ...compareKeys(scan, folder) }));
  for (const { folder, fresh } of compared) {
    const { record } = folder;
    record.isBehind = (await readKeys(scan, folder, fresh)) < fresh.length;
    record.stamp = record.isBehind ? '' : (folder.newStamp ?? '');
    record.hasKeywords = true;
    if (!record.isBehind) record.lookedAt = scan.now;
  }
  for (const { folder, gone } of compared) {
    stored.writeEach(store, gone, (departure) => stored.noteDeparture(store, folder.record.owner, departure));
  }
  stored.writeEach(store, changed, ({ id, record }) => stored.setFolderRecord(store, id, record));
}

/** The keys that are to be read, and those that the folder no longer lists. */
function compareKeys(scan: Scan, folder: ChangedFolder): { fresh: string[]; gone: Departure[] } {
  const { listing, record } = folder;
  const unknown = new Set(listing.keys);
  const when = { leftAt: listing.changedAt ?? scan.now, isLeavingDated: listing.changedAt !== undefined };
  const gone = stored
    .knownKeys(scan.store, folder.id)
    .filter((key) => !unknown.delete(key))
    .map((key) => ({ folder: folder.id, key, ...when }));
  for (const departure of gone) {
    for (const id of stored.idsUnder(scan.store, folder.id, departure.key)) {
      scan.departures.set(id, [...(scan.departures.get(id) ?? []), departure]);
    }
  }
  record.unfinished = record.unfinished.filter((key) => listing.keys.has(key));
  const fresh = new Set([...(record.hasKeywords ? unknown : listing.keys), ...record.unfinished]);
  return { fresh: [...fresh], gone };
}

/** Gives how many of the keys could be read. */
async function readKeys(scan: Scan, folder: ChangedFolder, keys: string[]): Promise<number> {
  let batch: Batch = { observations: [], done: [], missed: new Set() };
  let ids = new Set<string>();
  let read = 0;
  for await (const found of folder.listing.observe(keys)) {
    if ('done' in found) {
      batch.done.push([found.done, [...ids]]);
      ids = new Set();
    } else {
      if (stored.historyOf(scan.store, folder.record.owner, found.exactId) !== NO_HISTORY)
        found.id = found.exactId;
      // An mbox may repeat one message without end.
      if (ids.has(found.id)) continue;
      batch.observations.push(found);
      // No batch ends between a key's first message and its `done`.
      if (ids.add(found.id).size === 1) continue;
    }
    if (batch.observations.length < BATCH_SIZE) continue;
    if ('key' in found) batch.begun = [found.key, [...ids]];
    read += await writeBatch(scan, folder, batch);
    batch = { observations: [], done: [], missed: batch.missed };
  }
  return read + (await writeBatch(scan, folder, batch));
}

/**
 * The history of a delivery that no scan has seen. It has one if `train` gave it the other label, in one of
 * the owner's folders that stands for that label, and it has come to `folder` since.
 */
function historyFromTraining({ store, owned }: Scan, folder: Folder, found: Observation): History {
  const { id, fingerprint, time } = found;
  if (!fingerprint) return NO_HISTORY;
  const entry = entryOf(store, fingerprint);
  const event = entry && latestEvent(entry);
  if (!event || event.label === labelOfRole(folder.role) || event.time >= time) return NO_HISTORY;

  const path = TRAINED_FOLDER.exec(event.source)?.[1];
  const origin = path && owned.find((other) => other.source === `folder:${path}`);
  if (!origin || labelOfRole(origin.role) !== event.label) return NO_HISTORY;
  const example = trainedExample(store, fingerprint);
  if (!example || evidenceOf(example, fingerprint, folder.user).id !== id) return NO_HISTORY;
  const place = { folder: origin.id, key: '', label: event.label, at: event.time + 1 };
  return { ...NO_HISTORY, places: [place], leftAt: time };
}

/** It includes this scan's departures, unless the message has only changed its key within `folder`. */
function historyBefore(scan: Scan, folder: KnownFolder, found: Observation): History {
  const known = stored.historyOf(scan.store, folder.record.owner, found.id);
  if (known.places.some((place) => place.folder === folder.id)) return known;
  const history = (scan.departures.get(found.id) ?? []).reduce(stored.withDeparture, known);
  return history === NO_HISTORY ? historyFromTraining(scan, folder, found) : history;
}

/** Gives how many keys are now known. */
async function writeBatch(scan: Scan, folder: KnownFolder, batch: Batch): Promise<number> {
  const { observations, done, begun, missed } = batch;
  if (observations.length + done.length === 0) return 0;
  const { store, tally, run } = scan;
  const { record } = folder;
  const context = { ...record, folder: folder.id, role: folder.role, now: scan.now };
  const maker = { source: folder.source, user: folder.user, ...(run && { run }) };
  const now = Date.now();

  const actions = new Map<Observation, UserAction>();
  const amendments: Amendment[] = [];
  for (const found of observations) {
    // A file's time may be from before the clock was set back.
    found.time = Math.min(found.time, now);
    const action = userActionOf(context, found, historyBefore(scan, folder, found));
    if (!action) continue;
    const reading = await found.read();
    actions.set(found, action);
    if (reading)
      amendments.push({ ...reading, change: (entry) => withUserAction(entry, action, maker, Date.now()) });
    else missed.add(found.key);
  }

  const known = done.filter(([key]) => !missed.has(key));
  const unfinished = new Set(begun ? [...record.unfinished, begun[0]] : record.unfinished);
  for (const [key] of known) unfinished.delete(key);
  record.unfinished = [...unfinished];
  const changed = store.write(() => {
    for (const found of observations) {
      if (!missed.has(found.key)) noteArrival(scan, folder, found, actions.get(found));
    }
    for (const [key, ids] of begun ? [...known, begun] : known)
      stored.setIdsUnder(store, folder.id, key, ids);
    stored.setFolderRecord(store, folder.id, record);
    const labels = amend(store, amendments).filter(({ before, after }) => after !== before);
    // The run is noted with its first label, so that it can be taken back even if it is interrupted.
    if (run && labels.length > 0) noteRun(store, run);
    return labels;
  });
  for (const { before, after } of changed) {
    if (after) tally[after]++;
    if (before) tally.relabelled++;
  }
  tally.read += observations.length;
  await scan.onProgress?.();
  return known.length;
}

function noteArrival(
  { store, now }: Scan,
  folder: KnownFolder,
  found: Observation,
  action?: UserAction,
): void {
  const { id, key, keyword } = found;
  const place = {
    folder: folder.id,
    key,
    label: labelOfRole(folder.role),
    at: now,
    ...(keyword && { keyword }),
  };
  const history = stored.withArrival(stored.historyOf(store, folder.record.owner, id), place);
  history.seen = found.seen;
  history.marked ||= found.answered;
  if (action) history.act = { label: action.label, time: action.time };
  stored.setHistory(store, folder.record.owner, id, history);
}
