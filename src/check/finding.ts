// One fault that `check` reports, with its mend.
export interface Finding {
  /** A danger loses, leaks, bounces or stops mail, or lets it round the filter. */
  severity: 'danger' | 'warning';
  /** The fault, in a few words. */
  title: string;
  /** What was seen, and what follows from it. */
  detail: string;
  /** Shell lines to paste. What must be done by hand is a `#` comment. */
  mend: string[];
}

/** What a rule gives: no fault, one, or several. */
export type Found = Finding | Finding[] | undefined;

export function danger(title: string, detail: string, ...mend: string[]): Finding {
  return { severity: 'danger', title, detail, mend };
}

export function warning(title: string, detail: string, ...mend: string[]): Finding {
  return { severity: 'warning', title, detail, mend };
}
