// The API's responses, which the page reads. docs/api.md describes each.
import type { HostLag } from '../cluster/lag.ts';
import type { Status } from '../filter/status.ts';
import type { Label } from '../message/example.ts';
import type { GroupSummary, MessageDetails, Summary } from '../review/display.ts';
import type { ReviewQueue, ReviewStatus } from '../review/queue.ts';
import type { Band, Cutoffs } from '../scoring/scorer.ts';
import type { Traffic } from '../store/tables.ts';
import type { SourceCounts } from '../training/summary.ts';
import type { Corrections, RecentLabel } from './recent-labels.ts';

/** How many messages have each review status, and how many are held. */
export type Tally = Record<ReviewStatus | 'held', number>;

export interface QueueResponse {
  groups: GroupSummary[];
  /** How many groups match, also past the limit. */
  total: number;
  tally: Tally;
  work: ReviewQueue['work'];
  cutoffs: Cutoffs;
  missing?: string;
}

export interface LabelResponse {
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

export interface HeldResponse {
  messages: HeldSummary[];
  total: number;
  tally: Tally;
}

export interface TrainingResponse {
  lessons: RecentLabel[];
  sources: SourceCounts[];
  tally: Tally;
}

export interface ForgetResponse {
  undone: number;
  /** How many of those messages keep a label, or get an earlier one back. */
  kept: number;
}

export interface OverviewResponse extends Traffic {
  status: Status;
  /** The hours in which there was mail, each by its start. */
  hours: { time: number; bands: Traffic['bands'] }[];
  corrections: Corrections;
  hosts: HostLag[];
  tally: Tally;
}

export type MessageResponse = MessageDetails & Partial<Summary>;
