// The wordlist: for each token, how many spam and ham messages held it.
import type { Counts, Wordlist } from '../scoring/scorer.ts';
import type { Store } from './store.ts';

export type Row = [token: string, spam: number, ham: number];

function readCounts(store: Store, token: string, into: Counts): Counts {
  const bytes = store.tables.wordlist.getBinaryFast(token);
  into.spam = bytes ? bytes.readUInt32LE(0) : 0;
  into.ham = bytes ? bytes.readUInt32LE(4) : 0;
  return into;
}

/** The live counts, for a scorer. The totals are those of this moment, so take a new one after a change. */
export function storedWordlist(store: Store): Wordlist {
  const counts: Counts = { spam: 0, ham: 0 };
  return {
    totals: store.state.totals,
    counts: (tokens, index) => readCounts(store, tokens.text(index), counts),
  };
}

/** Adds signed changes to the counts, inside a transaction. A token goes when both reach zero. */
export function addCounts(store: Store, rows: Iterable<Row>): void {
  const { wordlist } = store.tables;
  const counts: Counts = { spam: 0, ham: 0 };
  const bytes = Buffer.alloc(8);
  for (const [token, spamChange, hamChange] of rows) {
    if (spamChange === 0 && hamChange === 0) continue;
    readCounts(store, token, counts);
    const spam = counts.spam + spamChange;
    const ham = counts.ham + hamChange;
    if (spam === 0 && ham === 0) {
      wordlist.removeSync(token);
    } else {
      bytes.writeUInt32LE(spam, 0);
      bytes.writeUInt32LE(ham, 4);
      wordlist.putSync(token, bytes);
    }
  }
}

/** Every token with its counts, in byte order. */
export function* wordlistRows(store: Store): Generator<Row> {
  for (const { key, value } of store.tables.wordlist.getRange()) {
    yield [key, value.readUInt32LE(0), value.readUInt32LE(4)];
  }
}
