// An example's signals go with it from one host's store, through a record, into another's.
import { expect, test } from 'vitest';
import { startAfresh } from '../../../src/cluster/link.ts';
import { applyMessages, recordOf } from '../../../src/cluster/messages.ts';
import { decode, encodeMessage, messageRecord } from '../../../src/cluster/records.ts';
import { amend } from '../../../src/store/amend.ts';
import { ClusterTable } from '../../../src/store/cluster.ts';
import { withLabel } from '../../../src/store/entry.ts';
import { trainedExample } from '../../../src/store/ledger.ts';
import { enqueue, queuedExample } from '../../../src/store/queue.ts';
import { saveSignals } from '../../../src/store/signals.ts';
import { openStore } from '../../../src/store/store.ts';
import { scratch } from '../../support/scratch.ts';

const QUEUE = { max_count: 10, max_age_days: 30, exclude_recipients: [] };
const fingerprint = 'a'.repeat(32);
const example = { fields: [['Subject', 'Hello']], parts: [] };
const signals = { sender: 'example.org', seen: 3, isReply: true };

function host() {
  const store = openStore(scratch());
  store.write(() => startAfresh(new ClusterTable(store), { cluster: {}, data: store.file }));
  return store;
}

function label(store) {
  const event = { source: 'review', user: 'ann', time: 1000, label: 'ham' };
  amend(store, [{ fingerprint, example, change: (entry) => withLabel(entry, event) }], 1000);
}

function send(from, to) {
  const record = decode(messageRecord, encodeMessage(recordOf(from, fingerprint)));
  to.write(() => applyMessages(new ClusterTable(to), [{ ...record, fingerprint, place: 1 }], QUEUE));
}

test('a labelled message brings its signals', () => {
  const [a, b] = [host(), host()];
  saveSignals(a, fingerprint, signals, Date.now());
  label(a);
  send(a, b);
  expect(trainedExample(b, fingerprint)).toEqual({ ...example, signals });
});

test('so does one that waits for review', () => {
  const [a, b] = [host(), host()];
  const waiting = { time: Date.now(), from: '', subject: '', spamicity: 0.5, envelope: { from: '', to: [] } };
  enqueue(a, [{ fingerprint, example: { ...example, signals }, waiting }], QUEUE, Date.now());
  send(a, b);
  expect(queuedExample(b, fingerprint)).toEqual({ ...example, signals });
});

test("a host does not add signals of its own to another's example, so both train alike", () => {
  const [a, b] = [host(), host()];
  saveSignals(b, fingerprint, signals, Date.now());
  label(a);
  send(a, b);
  expect(trainedExample(b, fingerprint)).toEqual(example);
});

test('of two examples that were stored at once and differ only in having signals, both hosts keep the one with them', () => {
  const [a, b] = [host(), host()];
  saveSignals(a, fingerprint, signals, Date.now());
  label(a);
  label(b);
  send(b, a);
  send(a, b);
  for (const store of [a, b]) expect(trainedExample(store, fingerprint)).toEqual({ ...example, signals });
});
