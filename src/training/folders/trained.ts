// Plain `train` on a folder is a sighting too: it tells where a message lay before any pass had seen it.

import { latestEvent } from '../../store/entry.ts';
import { entryOf, trainedExample } from '../../store/ledger.ts';
import type { Store } from '../../store/store.ts';
import { evidenceOf } from './evidence.ts';
import { type Folder, labelOfRole, type Sighting } from './folder.ts';
import { NO_TRACE, type Trace } from './trace.ts';

const TRAINED_FOLDER = /^train:(.+?)(?:\/cur|\/new)?$/;

/**
 * The trace of a delivery that no pass has seen. It has one if `train` gave it the other label, in one of
 * the owner's folders that stands for that label, and it has come to `folder` since.
 */
export function traceFromTraining(
  store: Store,
  owned: { id: string; folder: Folder }[],
  folder: Folder,
  { id, fingerprint, time }: Sighting,
): Trace {
  if (!fingerprint) return NO_TRACE;
  const entry = entryOf(store, fingerprint);
  const decision = entry && latestEvent(entry);
  if (!decision || decision.label === labelOfRole(folder.role) || decision.time >= time) return NO_TRACE;

  const path = TRAINED_FOLDER.exec(decision.source)?.[1];
  const origin = path && owned.find((other) => other.folder.source === `folder:${path}`);
  if (!origin || labelOfRole(origin.folder.role) !== decision.label) return NO_TRACE;
  const example = trainedExample(store, fingerprint);
  if (!example || evidenceOf(example, fingerprint, folder.user).id !== id) return NO_TRACE;
  const place = { folder: origin.id, key: '', label: decision.label, at: decision.time + 1 };
  return { ...NO_TRACE, places: [place], leftAt: time };
}
