// The store's format: every table, with its keys and values. A change here that old stores do not fit
// needs a new FORMAT, and a step in migrations.ts.
import type { Database, DatabaseOptions, Key, RootDatabase } from 'lmdb';
import type { Example, Signals } from '../message/example.ts';
import type { Band, Counts, LabellerDoubt } from '../scoring/scorer.ts';
import type { DatedRates, Rates } from '../training/rates.ts';
import type { Entry } from './entry.ts';

export const FORMAT = 3;

export interface State {
  format: number;
  /** The version of the tokenizer that made the wordlist. */
  tokenizer: number;
  /** Counts every change to the training. */
  serial: number;
  /** The serial of the last change that no overlay can follow, such as an import. */
  resetSerial: number;
  /** How many messages the wordlist stands for: imports, and examples times their repeats. */
  totals: Counts;
  /** How many live examples there are. */
  examples: Counts;
}

/** An entry, with the serial of its last change. */
export type StoredEntry = Entry & { serial: number };

/** The part of a fit's report that is read often. */
export interface FitSummary {
  rates: Rates;
  /** The scorer's own cutoff, at which the rates were measured. */
  spamCutoff: number;
  leftOut: number;
  doubted: LabellerDoubt[];
}

export interface ModelStamp {
  version: number;
  /** The state's serial when the training was read. */
  serial: number;
  /** The scoring settings that it was fitted under, as JSON. */
  settings: string;
  time: number;
  /** The CRC-32 of the model, by which damage inside it shows. Format 1 has none. */
  checksum?: number;
  fit?: FitSummary;
  /** The rates that this fit's and later ones are compared with. */
  lastGood?: DatedRates;
  /** This host's runs as of the latest fit whose rates were sound. A later fault is none of theirs. */
  soundRuns?: string[];
}

export interface ImportStamp {
  totals: Counts;
  tokens: number;
  time: number;
}

export interface Waiting {
  time: number;
  /** The From and Subject fields. */
  from: string;
  subject: string;
  spamicity: number;
  envelope: { from: string; to: string[]; client?: string; helo?: string };
}

/** The last reading of the wall clock and the uptime, in milliseconds, and the stretches that count towards no age. */
export interface Clock {
  time: number;
  uptime: number;
  skipped: { from: number; to: number }[];
}

export interface Traffic {
  bands: Record<Band, number>;
  /** How many scores fell in each of equal steps from 0 to 1. */
  histogram: number[];
}

/** Plain MessagePack maps, which any reader of that format can open. */
const PACKED = { encoder: { useRecords: false, variableMapSize: true } } as DatabaseOptions;
const BYTES: DatabaseOptions = { encoding: 'binary' };
/** LZ4 without the library's own dictionary, which is not ours to keep unchanged. */
const COMPRESSED: DatabaseOptions = { compression: { threshold: 256, dictionary: Buffer.alloc(0) } };

/** The options of a table. `opened` is never set: it only carries the types of the values and keys. */
function table<V, K extends Key = Key>(
  options: DatabaseOptions,
): DatabaseOptions & { opened?: Database<V, K> } {
  return options;
}

export const TABLES = {
  /** Single values by name. `state` is the `State`, and `clock` the `Clock`. */
  meta: table<unknown, string>(PACKED),
  /** Token to spam count and ham count, each 32 bits, little-endian. */
  wordlist: table<Buffer, string>(BYTES),
  /** These two go by fingerprint. An example is there exactly while its entry has a label. */
  ledger: table<StoredEntry, string>(PACKED),
  examples: table<Example, string>({ ...PACKED, ...COMPRESSED }),
  /** Serial to fingerprint, for the last change of each entry. */
  changes: table<string, number>(PACKED),
  /** These two go by scorer. */
  models: table<Buffer, string>(BYTES),
  modelStamps: table<ModelStamp, string>(PACKED),
  /** These two go by the import's name. Its rows are lines of token, spam count and ham count. */
  imports: table<ImportStamp, string>(PACKED),
  importRows: table<Buffer, string>({ ...BYTES, ...COMPRESSED }),
  /** These two go by fingerprint. */
  queue: table<Waiting, string>(PACKED),
  queueExamples: table<Example, string>({ ...PACKED, ...COMPRESSED }),
  /** Keys alone: the time and fingerprint of each waiting message. */
  queueOrder: table<true, [number, string]>(PACKED),
  /** By fingerprint, with the time of arrival. */
  signals: table<{ time: number; signals: Signals }, string>(PACKED),
  /** By hour since 1970. */
  traffic: table<Traffic, number>(PACKED),
  /** What folder learning has seen, and how far replication has come. folders.ts and cluster.ts lay them out. */
  folders: table<unknown>(PACKED),
  cluster: table<unknown>(PACKED),
};

export type Tables = { [N in keyof typeof TABLES]: NonNullable<(typeof TABLES)[N]['opened']> };

/** Gives undefined where a read-only store lacks the table. */
export function openTable<N extends keyof Tables>(root: RootDatabase, name: N): Tables[N] | undefined {
  return root.openDB({ ...TABLES[name], name }) as Tables[N] | undefined;
}
