// The parts of the training that are replaced whole: each import, and the applied settings. The latest
// version wins. This is the store's side of sharing them; parts.ts carries them.
import { createHash } from 'node:crypto';
import * as v from 'valibot';
import { scoring } from '../config/sections/scoring.ts';
import { isRule } from '../scoring/evolved/rule.ts';
import { appliedSettings, setApplied } from '../store/applied.ts';
import type { ClusterTable, Edition } from '../store/cluster.ts';
import { replaceImport, storedImports } from '../store/imports.ts';
import type { Store } from '../store/store.ts';
import { BadRecord, checked, count, type Head } from './records.ts';

const APPLIED = 'applied';
/** LMDB takes keys of up to 1,978 bytes. */
const KEY_BYTES = 1900;

const key = v.pipe(
  v.string(),
  v.check((text) => /^[^\0\n]+$/.test(text) && text.isWellFormed() && Buffer.byteLength(text) <= KEY_BYTES),
);
const tally = v.pipe(count, v.maxValue(2 ** 32 - 1));
const importDocument = v.object({
  name: key,
  totals: v.object({ spam: count, ham: count }),
  rows: v.array(v.strictTuple([v.pipe(key, v.excludes(' ')), tally, tally])),
});
const appliedDocument = v.array(v.record(v.string(), v.unknown()));

type ImportDocument = v.InferOutput<typeof importDocument>;

export function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}

/** A name may hold anything, and a subject may not. */
function documentOf(importName: string): string {
  return digestOf(importName);
}

/** The store's time of each document that it has, or once had. */
function stamps(store: Store): Map<string, number> {
  const imports = store.tables.imports.getRange();
  const found = new Map([...imports].map(({ key, value }) => [documentOf(key), value.time]));
  const { time } = appliedSettings(store);
  return time > 0 ? found.set(APPLIED, time) : found;
}

function importOf(store: Store, document: string): ImportDocument {
  const name = [...store.tables.imports.getKeys()].find((each) => documentOf(each) === document) as string;
  const imported = storedImports(store).find((each) => each.name === name);
  const totals = store.tables.imports.get(name)?.totals ?? { spam: 0, ham: 0 };
  return { name, totals: { spam: totals.spam, ham: totals.ham }, rows: [...(imported?.rows() ?? [])] };
}

export function contentOf(store: Store, document: string): string {
  if (document !== APPLIED) return JSON.stringify(importOf(store, document));
  // A layer may unset what lies under it, and JSON would drop an undefined.
  const layers = appliedSettings(store).layers.map((layer) =>
    Object.fromEntries(Object.entries(layer).map(([name, value]) => [name, value ?? null])),
  );
  return JSON.stringify(layers);
}

export function changedDocuments({ store, editions }: ClusterTable): [document: string, stamp: number][] {
  return [...stamps(store)].filter(([document, stamp]) => editions.get(document)?.stamp !== stamp);
}

/** Inside a transaction. A change comes after the version that it replaced, whatever this host's clock says. */
export function collectDocuments(table: ClusterTable): void {
  for (const [document, stamp] of changedDocuments(table)) {
    const before = table.editions.get(document);
    const digest = digestOf(contentOf(table.store, document));
    const time = Math.max(stamp, (before?.time ?? 0) + 1);
    table.editions.put(document, { time, digest, lineage: before?.lineage ?? digest, stamp, isOwed: true });
  }
}

/** Positive where the stream's version is the later one, and 0 where it is ours. */
export function compareVersions(head: Head, ours: Edition | undefined): number {
  if (!ours) return 1;
  const [first, second] = [head, ours].map(({ digest, lineage }) => digest + lineage);
  return head.time - ours.time || Number(first > second) - Number(first < second);
}

/** Hosts that each imported counts of their own under one name keep both. Gives the new name of ours. */
function setAside(table: ClusterTable, document: string, head: Head): string | undefined {
  const ours = table.editions.get(document);
  if (!ours || ours.lineage === head.lineage || ours.digest === head.digest) return undefined;
  const { name, totals, rows } = importOf(table.store, document);
  const aside = `${name}~${ours.lineage.slice(0, 8)}`;
  if (rows.length === 0 || table.store.tables.imports.doesExist(aside)) return undefined;
  replaceImport(table.store, aside, rows, totals, ours.time);
  const digest = digestOf(contentOf(table.store, documentOf(aside)));
  table.editions.put(documentOf(aside), { ...ours, digest, stamp: ours.time, isOwed: true });
  return aside;
}

/** A layer sets what it names and no more, so the defaults that checking fills in are left out again. */
function checkedLayer(sent: Record<string, unknown>): object {
  const { rule, ...named } = Object.fromEntries(Object.entries(sent).filter(([, value]) => value !== null));
  if (rule !== undefined && !isRule(rule)) throw new BadRecord('its evolved rule is not valid');
  const settings: Record<string, unknown> = { ...checked(scoring, named), rule };
  return Object.fromEntries(Object.keys(sent).map((name) => [name, settings[name]]));
}

/** Inside a transaction. Throws `BadRecord`. Gives the name under which an import of ours was set aside. */
export function adoptDocument(
  table: ClusterTable,
  document: string,
  head: Head,
  content: unknown,
): string | undefined {
  const { time, digest, lineage } = head;
  let aside: string | undefined;
  if (document === APPLIED) {
    setApplied(table.store, { layers: checked(appliedDocument, content).map(checkedLayer), time });
  } else {
    const { name, totals, rows } = checked(importDocument, content);
    if (documentOf(name) !== document) throw new BadRecord('its name does not fit its subject');
    aside = setAside(table, document, head);
    replaceImport(table.store, name, rows, totals, time);
  }
  table.editions.put(document, { time, digest, lineage, stamp: time, isOwed: false });
  return aside;
}
