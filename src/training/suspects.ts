// The labels that the last fit found to look wrong, for a person to check.
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { type Example, fieldValue, type Label } from '../message/example.ts';
import { printable } from '../printable.ts';
import { loadMethod } from '../scoring/methods.ts';
import type { Suspect } from '../scoring/scorer.ts';
import { settingsInForce } from '../store/applied.ts';
import { labellerOf, latestEvent } from '../store/entry.ts';
import { changedSince, entryOf, trainedExample } from '../store/ledger.ts';
import { modelStamp, storedModel } from '../store/models.ts';
import type { Store } from '../store/store.ts';
import { CHECKED, labelMessages } from './label.ts';

export interface SuspectLabel extends Omit<Suspect, 'fingerprint'> {
  /** The message's fingerprint. */
  id: string;
  labeller: string;
  /** When the label was given. */
  time: number;
  from: string;
  subject: string;
}

/** The worst first, without those that were changed or forgotten since the fit, or that a person has checked. */
export async function suspectLabels(
  store: Store,
  configured: ScoringSettings,
  limit = Infinity,
): Promise<{ suspects: SuspectLabel[]; total: number }> {
  const { scorer } = settingsInForce(store, configured);
  const method = await loadMethod(scorer);
  const stamp = modelStamp(store, scorer);
  const model = stamp?.fit && storedModel(store, scorer);
  if (!stamp || !model) return { suspects: [], total: 0 };
  const changed = new Set(changedSince(store, stamp.serial));
  const standing = (method.reportOf?.(model)?.suspects ?? []).flatMap(({ fingerprint: id, ...suspect }) => {
    const event = latestEvent(entryOf(store, id));
    if (!event || changed.has(id) || event.source === CHECKED) return [];
    return { id, ...suspect, labeller: printable(labellerOf(event)), time: event.time };
  });
  const suspects = standing.slice(0, limit).map((suspect) => {
    const example = trainedExample(store, suspect.id) as Example;
    const [from, subject] = ['from', 'subject'].map((name) => printable(fieldValue(example, name)));
    return { ...suspect, from, subject };
  });
  return { suspects, total: standing.length };
}

/** Confirms or corrects the labels of those messages that are trained, as the postmaster. Gives how many they were. */
export function checkLabels(store: Store, fingerprints: string[], label: Label, user: string): number {
  const readings = [...new Set(fingerprints)].flatMap((fingerprint) => {
    const example = trainedExample(store, fingerprint);
    return example ? { fingerprint, example } : [];
  });
  return labelMessages(store, readings, label, { source: CHECKED, user }).length;
}
