// Counts that came from another filter's dump. Each import is kept whole under its name, so that it can
// be replaced, taken out again, and counted anew in a rebuild.
import type { Counts, Imported } from '../scoring/scorer.ts';
import type { Store } from './store.ts';
import type { ImportStamp } from './tables.ts';
import { addCounts, type Row } from './wordlist.ts';

const NEWLINE = 0x0a;

/** Tokens hold no white space, so a line of three words needs no quoting. */
function lineOf([token, spam, ham]: Row): string {
  return `${token} ${spam} ${ham}\n`;
}

/** A line at a time, as millions of strings take many times the memory of their bytes. */
function packRows(rows: Row[]): Buffer {
  const packed = Buffer.alloc(rows.reduce((sum, row) => sum + Buffer.byteLength(lineOf(row)), 0));
  let at = 0;
  for (const row of rows) at += packed.write(lineOf(row), at);
  return packed;
}

export function* importedRows(store: Store, name: string): Generator<Row> {
  const bytes = store.tables.importRows.get(name) ?? Buffer.alloc(0);
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(NEWLINE, start);
    const [token, spam, ham] = bytes.toString('utf8', start, end).split(' ');
    yield [token, Number(spam), Number(ham)];
    start = end + 1;
  }
}

function* negated(rows: Iterable<Row>): Generator<Row> {
  for (const [token, spam, ham] of rows) yield [token, -spam, -ham];
}

export function importStamps(store: Store): [name: string, stamp: ImportStamp][] {
  return Array.from(store.tables.imports.getRange(), ({ key, value }) => [key, value]);
}

/** The imports, in the order of their names. One that was taken out stays behind as a stamp without rows. */
export function storedImports(store: Store): (Imported & { name: string })[] {
  return importStamps(store)
    .filter(([, { tokens }]) => tokens > 0)
    .map(([name, { totals }]) => ({ name, totals, rows: () => importedRows(store, name) }));
}

/** Puts these counts in place of any import of that name. With no rows and zero totals, it takes one out. */
export function replaceImport(store: Store, name: string, rows: Row[], totals: Counts, time: number): void {
  const packed = packRows(rows);
  store.write(() => {
    const before = store.tables.imports.get(name)?.totals ?? { spam: 0, ham: 0 };
    addCounts(store, negated(importedRows(store, name)));
    addCounts(store, rows);
    store.tables.importRows.putSync(name, packed);
    store.tables.imports.putSync(name, { totals, tokens: rows.length, time });

    const { state } = store;
    state.totals.spam += totals.spam - before.spam;
    state.totals.ham += totals.ham - before.ham;
    state.resetSerial = ++state.serial;
    store.state = state;
  });
}
