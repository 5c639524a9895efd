// Documents are the parts of the training that are replaced whole: each import, and the applied settings. The
// latest version wins. This is the store's side of sharing them; document-transfer.ts sends and fetches them.
import { createHash } from 'node:crypto';
import * as v from 'valibot';
import { scoring } from '../config/sections/scoring.ts';
import { isRule } from '../scoring/evolved/rule.ts';
import { appliedSettings, setApplied } from '../store/applied.ts';
import type { ClusterTable, DocumentVersion } from '../store/cluster.ts';
import { importedRows, importStamps, replaceImport } from '../store/imports.ts';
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

/** An import's document is named by the digest of its name, since a NATS subject cannot hold every character. */
export function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}

function importOf(store: Store, document: string): ImportDocument {
  const [[name, { totals }]] = importStamps(store).filter(([each]) => digestOf(each) === document);
  return { name, totals: { spam: totals.spam, ham: totals.ham }, rows: [...importedRows(store, name)] };
}

export function contentOf(store: Store, document: string): string {
  if (document !== APPLIED) return JSON.stringify(importOf(store, document));
  // A layer may unset what lies under it, and JSON would drop an undefined.
  const layers = appliedSettings(store).layers.map((layer) =>
    Object.fromEntries(Object.entries(layer).map(([name, value]) => [name, value ?? null])),
  );
  return JSON.stringify(layers);
}

/** The documents whose time in the store is not that of their noted version. Removed imports count too. */
export function changedDocuments({ store, versions }: ClusterTable): [document: string, stamp: number][] {
  const stamps = new Map(importStamps(store).map(([name, { time }]) => [digestOf(name), time]));
  const { time } = appliedSettings(store);
  if (time > 0) stamps.set(APPLIED, time);
  return [...stamps].filter(([document, stamp]) => versions.get(document)?.stamp !== stamp);
}

/** Inside a transaction. A change comes after the version that it replaced, whatever this host's clock says. */
export function collectDocuments(table: ClusterTable): void {
  for (const [document, stamp] of changedDocuments(table)) {
    const before = table.versions.get(document);
    const digest = digestOf(contentOf(table.store, document));
    const time = Math.max(stamp, (before?.time ?? 0) + 1);
    table.versions.put(document, { time, digest, lineage: before?.lineage ?? digest, stamp, isOwed: true });
  }
}

/** Positive where the stream's version is the later one, and 0 where it is ours. */
export function compareVersions(head: Head, ours: DocumentVersion | undefined): number {
  if (!ours) return 1;
  const [first, second] = [head, ours].map(({ digest, lineage }) => digest + lineage);
  return head.time - ours.time || Number(first > second) - Number(first < second);
}

/** If two hosts imported different counts under one name, both are kept. Renames ours, and gives its new name. */
function setAside(table: ClusterTable, document: string, head: Head): string | undefined {
  const ours = table.versions.get(document);
  if (!ours || ours.lineage === head.lineage || ours.digest === head.digest) return undefined;
  const { name, totals, rows } = importOf(table.store, document);
  const aside = `${name}~${ours.lineage.slice(0, 8)}`;
  if (rows.length === 0 || new Map(importStamps(table.store)).has(aside)) return undefined;
  replaceImport(table.store, aside, rows, totals, ours.time);
  const digest = digestOf(contentOf(table.store, digestOf(aside)));
  table.versions.put(digestOf(aside), { ...ours, digest, stamp: ours.time, isOwed: true });
  return aside;
}

/** Checks a layer of settings. The schema fills in defaults, which are dropped again: a layer sets only what it names. */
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
    if (digestOf(name) !== document) throw new BadRecord('its name does not fit its subject');
    aside = setAside(table, document, head);
    replaceImport(table.store, name, rows, totals, time);
  }
  table.versions.put(document, { time, digest, lineage, stamp: time, isOwed: false });
  return aside;
}
