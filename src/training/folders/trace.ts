// Where one delivery lies among its owner's folders, or lay last. Traces are stored as they stand here.
// All is pure.
import type { JunkKeyword } from '../../mailbox/keywords.ts';
import type { Label } from '../../message/example.ts';

export interface Place {
  folder: string;
  key: string;
  /** What that folder says of its mail. */
  label: Label;
  /** When it was first found there. */
  at: number;
  keyword?: JunkKeyword;
}

export interface Trace {
  places: Place[];
  /** When it left the last of its places, which stays listed. 0 while it lies in one. */
  leftAt: number;
  /** Whether the folder told that time, or else it is that of our look. */
  isLeavingDated: boolean;
  /** Whether it had been read when it was last opened. */
  seen: boolean;
  /** Whether it was ever seen answered. */
  marked: boolean;
  /** The last thing that a person was seen to do with it. */
  act?: { label: Label; time: number };
}

export const NO_TRACE: Trace = { places: [], leftAt: 0, isLeavingDated: false, seen: false, marked: false };

export type Leaving = Pick<Place, 'folder' | 'key'> & Pick<Trace, 'leftAt' | 'isLeavingDated'>;

function otherPlaces(trace: Trace, { folder, key }: Pick<Place, 'folder' | 'key'>): Place[] {
  return trace.places.filter((place) => place.folder !== folder || place.key !== key);
}

export function arrived(trace: Trace, place: Place): Trace {
  const others = trace.leftAt ? [] : otherPlaces(trace, place);
  return { ...trace, places: [...others, place], leftAt: 0, isLeavingDated: false };
}

export function left(trace: Trace, leaving: Leaving): Trace {
  const places = otherPlaces(trace, leaving);
  if (places.length > 0) return { ...trace, places };
  return { ...trace, leftAt: leaving.leftAt, isLeavingDated: leaving.isLeavingDated };
}
