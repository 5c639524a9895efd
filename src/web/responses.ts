// What the API answers, as the page reads it. docs/api.md describes each.
import type { Label } from '../message/example.ts';
import type { ShownGroup, ShownMessage, Summary } from '../review/display.ts';
import type { ReviewQueue } from '../review/queue.ts';
import type { Band, Cutoffs } from '../scoring/scorer.ts';
import type { SourceCounts } from '../training/summary.ts';
import type { Lesson } from './recent-labels.ts';

export interface Tally {
  /** Messages that are worth asking about, that have become sure, and that are held. */
  open: number;
  sure: number;
  held: number;
}

export interface QueueAnswer {
  groups: ShownGroup[];
  /** How many groups match, also past the limit. */
  total: number;
  tally: Tally;
  work: ReviewQueue['work'];
  cutoffs: Cutoffs;
  missing?: string;
}

export interface LabelAnswer {
  labelled: string[];
  /** How many labels are still on their way to the disk. */
  training: number;
  /** After a label of ham: the ids under which these messages are still held. */
  held: string[];
}

export interface HeldSummary extends Summary {
  band: Band;
  /** The other host that holds it. */
  host?: string;
  label?: Label;
}

export interface HeldAnswer {
  messages: HeldSummary[];
  total: number;
  tally: Tally;
}

export interface TrainingAnswer {
  lessons: Lesson[];
  sources: SourceCounts[];
  tally: Tally;
}

export interface ForgetAnswer {
  undone: number;
  /** How many of those messages keep a label, or get an earlier one back. */
  kept: number;
}

export type MessageAnswer = ShownMessage & Partial<Summary>;
