// What bogofilter's flags ask for. Flags that contradict each other, and bad values, are a `UserError`.
import { checkSettings } from '../config/parse.ts';
import type { FisherSettings, ScoringSettings } from '../config/sections/scoring.ts';
import { UserError } from '../errors.ts';
import type { Label } from '../message/example.ts';

/** The forms in which -v, -t, -T and -TT print a verdict. */
export type Form = 'header' | 'terse' | 'invariant' | 'score';

/** The flags as they were typed. `v` and `T` are counted. */
export type Flags = Partial<
  Record<'p' | 'e' | 'u' | 's' | 'n' | 'S' | 'N' | 'M' | 'b' | 'B' | 't' | 'correct', true> &
    Record<'v' | 'T', number> &
    Record<'d' | 'o' | 'm' | 'user' | 'source', string>
>;

/** What -S, -N, -s and -n ask for: to take a label back, to give one, or both. */
export interface Registration {
  undo?: Label;
  label?: Label;
  /** Give the label only if this user gave the message the other label before. */
  correct?: true;
}

export interface Request {
  /** -B: the files and folders to read. -b: `listed` on standard input. Otherwise standard input is the mail. */
  paths?: string[] | 'listed';
  mbox: boolean;
  passThrough: boolean;
  /** -e: a verdict of any band exits with 0. */
  embedded: boolean;
  /** -u: learn from our own verdicts. */
  update: boolean;
  registration?: Registration;
  /** --user and --source: who gave the label, and where. */
  user?: string;
  source?: string;
  /** How each verdict is printed, if at all, and whether its file's name stands before it. */
  form?: Form;
  named: boolean;
  verbose: boolean;
  cutoffs: Pick<ScoringSettings, 'spam_cutoff' | 'ham_cutoff'>;
  /** A ham cutoff of 0: what is not Spam is Ham. */
  twoState: boolean;
  /** -m: score with fisher, and these in place of its configured parameters. */
  fisher?: Partial<FisherSettings>;
}

const CONFLICTS = ['sn', 'SN', 'sS', 'nN', 'us', 'un', 'uS', 'uN', 'bB'];

/** Names the numbers in a list with commas between them. An empty place is left out. */
function valuesOf<N extends string>(flag: string, text: string, names: N[]): Partial<Record<N, number>> {
  const values = text.split(',');
  if (values.length > names.length || values.some((value) => Number.isNaN(Number(value)))) {
    throw new UserError(`${flag} takes up to ${names.length} numbers as ${names.join(',')}, not "${text}"`);
  }
  const entries = values.flatMap((value, at) => (value.trim() ? [[names[at], Number(value)]] : []));
  return Object.fromEntries(entries);
}

function cutoffsOf(text = ''): Pick<Request, 'cutoffs' | 'twoState'> {
  const { spam_cutoff, ham_cutoff } = valuesOf('-o', text, ['spam_cutoff', 'ham_cutoff']);
  // bogofilter ignores a spam cutoff of 0.
  const cutoffs = { ...(spam_cutoff && { spam_cutoff }), ...(ham_cutoff && { ham_cutoff }) };
  for (const [name, cutoff] of Object.entries(cutoffs)) checkSettings({ scoring: { [name]: cutoff } }, '-o');
  return { cutoffs, twoState: ham_cutoff === 0 };
}

function fisherOf(text: string): Partial<FisherSettings> {
  const fisher = valuesOf('-m', text, ['min_dev', 's', 'x']);
  checkSettings({ scoring: { fisher } }, '-m');
  return fisher;
}

function labelOf(spam: true | undefined, ham: true | undefined): Label | undefined {
  return (spam && 'spam') ?? (ham && 'ham');
}

function formOf({ T, t, v }: Flags): Form | undefined {
  if (T) return T === 1 ? 'invariant' : 'score';
  if (t) return 'terse';
  return v ? 'header' : undefined;
}

function assertCoherent(flags: Flags, paths: string[]): void {
  for (const [first, second] of CONFLICTS) {
    if (first in flags && second in flags) throw new UserError(`-${first} and -${second} cannot go together`);
  }
  if (flags.correct && !flags.s && !flags.n) throw new UserError('--correct needs -s or -n');
  if (flags.T && flags.T > 2) throw new UserError('-TTT is not a flag: give -T or -TT');
  if (flags.v && flags.v > 1)
    throw new UserError('-vv is not supported: give -v, or see the tokens with `bogogate explain`');
  if (paths.length > 0 && !flags.B)
    throw new UserError(`extra argument ${paths[0]}: give the message on standard input, or add -B`);
}

export function requestOf(flags: Flags, paths: string[]): Request {
  assertCoherent(flags, paths);
  const registration = {
    undo: labelOf(flags.S, flags.N),
    label: labelOf(flags.s, flags.n),
    correct: flags.correct,
  };
  return {
    paths: (flags.B && paths) ?? (flags.b && 'listed'),
    mbox: Boolean(flags.M),
    passThrough: Boolean(flags.p),
    embedded: Boolean(flags.e),
    update: Boolean(flags.u),
    registration: (registration.undo ?? registration.label) && registration,
    user: flags.user,
    source: flags.source,
    form: formOf(flags),
    // With -t alone bogofilter prints no names, whatever its manual says.
    named: Boolean((flags.b || flags.B) && (flags.v || flags.T)),
    verbose: Boolean(flags.v),
    ...cutoffsOf(flags.o),
    fisher: flags.m === undefined ? undefined : fisherOf(flags.m),
  };
}
