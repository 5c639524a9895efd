// Plain `train` on a folder also tells where a message was, before any scan had seen it.
import { latestEvent } from '../../store/entry.ts';
import { type History, NO_HISTORY } from '../../store/folders.ts';
import { entryOf, trainedExample } from '../../store/ledger.ts';
import type { Store } from '../../store/store.ts';
import { evidenceOf } from './evidence.ts';
import type { Folder, Observation } from './folder.ts';
import { labelOfRole } from './roles.ts';

const TRAINED_FOLDER = /^train:(.+?)(?:\/cur|\/new)?$/;

/**
 * The history of a delivery that no scan has seen. It has one if `train` gave it the other label, in one of
 * the owner's folders that stands for that label, and it has come to `folder` since.
 */
export function historyFromTraining(
  store: Store,
  owned: (Folder & { id: string })[],
  folder: Folder,
  { id, fingerprint, time }: Observation,
): History {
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
