// Three real stores around a list that stands for the stream, so that every order of events can be tried.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startAfresh } from '../../../src/cluster/link.ts';
import {
  applyMessages,
  collectChanges,
  markPending,
  queueChanges,
  recordOf,
} from '../../../src/cluster/messages.ts';
import { decode, encode, messageRecord } from '../../../src/cluster/records.ts';
import { amend, rebuildWordlist } from '../../../src/store/amend.ts';
import { ClusterTable } from '../../../src/store/cluster.ts';
import {
  clearedUpTo,
  labelOf,
  lastChange,
  timeAfter,
  withLabel,
  without,
  withRepeats,
} from '../../../src/store/entry.ts';
import { enqueue } from '../../../src/store/queue.ts';
import { openStore } from '../../../src/store/store.ts';
import { scratch } from '../../support/scratch.ts';
import { trainingOf } from './site.ts';

/** There is nothing to say of the message: it left the queue, and nobody ever decided on it. */
const isBlank = ({ entry, waiting }) => lastChange(entry) === 0 && !waiting;

const QUEUE = { max_count: 100, max_age_days: 30, exclude_recipients: [] };
const FINGERPRINTS = ['a', 'b'].map((digit) => digit.repeat(32));
const tables = [0, 1, 2].map(() => new ClusterTable(openStore(scratch())));

/** Each host has its own copy of a message, with other tokens and signals. */
function exampleAt(host, fingerprint) {
  const text = `\ufeffcommon words of message${fingerprint[0]} seen at host${'xyz'[host]}`;
  return {
    fields: [['Subject', 'Hello']],
    parts: [{ type: 'text/plain', name: '', charset: '', encoding: '', text }],
    ...(host > 0 && { signals: { host } }),
  };
}

function simulation() {
  const stream = new Map();
  const inFlight = tables.map(() => []);
  let end = 0;
  let sent = 0;

  const change = (rule) => (host, fingerprint, now, label) => {
    const example = exampleAt(host, fingerprint);
    amend(
      tables[host].store,
      [{ fingerprint, example, change: (entry) => rule(entry, now, label, host) }],
      now,
    );
  };
  const steps = {
    label: change((entry, time, label, host) =>
      withLabel(entry, { source: 'review', user: `u${host % 2}`, time, label }),
    ),
    forget: change((entry, now) => clearedUpTo(entry, timeAfter(entry, now))),
    undo: change((entry, now) => without(entry, ({ user }) => user === 'u0', now)),
    repeat: change((entry, now) => withRepeats(entry, 2 + (now % 2), now)),
    unsure(host, fingerprint) {
      const waiting = {
        time: Date.now(),
        from: '',
        subject: '',
        spamicity: 0.5,
        envelope: { from: '', to: [] },
      };
      enqueue(
        tables[host].store,
        [{ fingerprint, example: exampleAt(host, fingerprint), waiting }],
        QUEUE,
        Date.now(),
      );
    },
    prepare(host) {
      const table = tables[host];
      collectChanges(table);
      if (table.progress.read === end && inFlight[host].length === 0) markPending(table, queueChanges(table));
      for (const [fingerprint, mark] of table.pending.entries())
        inFlight[host].push({ fingerprint, mark, record: recordOf(table.store, fingerprint) });
    },
    land(host) {
      const table = tables[host];
      if (inFlight[host].length === 0) return;
      for (const { fingerprint, mark, record } of inFlight[host].splice(0)) {
        expect(isBlank(record)).toBe(false);
        stream.set(fingerprint, { place: ++end, bytes: encode(record) });
        sent++;
        if (table.pending.get(fingerprint) === mark) table.pending.remove(fingerprint);
      }
      table.advance({ pulse: ++end });
    },
    read(host) {
      const table = tables[host];
      const records = [...stream]
        .filter(([, { place }]) => place > table.progress.read)
        .map(([fingerprint, { place, bytes }]) => ({ ...decode(messageRecord, bytes), fingerprint, place }));
      applyMessages(table, records, QUEUE);
      table.advance({ read: end });
    },
  };

  /** All hosts send at once, which is the worst case. Gives whether a round came in which nothing was sent. */
  function comesToRest() {
    for (let round = 0; round < 8; round++) {
      const before = sent;
      for (const step of [steps.read, steps.prepare, steps.land])
        for (const host of tables.keys()) step(host);
      if (sent === before) return true;
    }
    return false;
  }
  return { steps, stream, comesToRest };
}

/** In one transaction on each store, which is then undone. */
function tentatively([table, ...rest], work) {
  if (!table) return work();
  const undo = new Error('undo');
  try {
    table.store.write(() => {
      startAfresh(table, { cluster: {}, data: table.store.file });
      tentatively(rest, work);
      throw undo;
    });
  } catch (error) {
    if (error !== undo) throw error;
  }
}

const event = fc.tuple(
  fc.constantFrom('label', 'label', 'forget', 'undo', 'repeat', 'unsure', 'prepare', 'land', 'read', 'read'),
  fc.nat(2),
  fc.constantFrom(...FINGERPRINTS),
  // Clocks that disagree, and often tie.
  fc.integer({ min: 1000, max: 1004 }),
  fc.constantFrom('spam', 'ham'),
);

test('hosts fall silent with the same training and queue, whatever they did and however their records crossed', () => {
  fc.assert(
    fc.property(fc.array(event, { maxLength: 50, size: 'max' }), (events) =>
      tentatively(tables, () => {
        const { steps, stream, comesToRest } = simulation();
        for (const [step, ...args] of events) steps[step](...args);
        expect(comesToRest()).toBe(true);

        const [first, ...others] = tables.map(({ store }) => store);
        const expected = trainingOf(first);
        rebuildWordlist(first);
        for (const store of [first, ...others]) {
          expect(trainingOf(store)).toEqual(expected);
          expect([...store.tables.queue.getKeys()]).toEqual([...first.tables.queue.getKeys()]);
        }
        // A new host would get the same, and no text that the hosts have let go.
        for (const [fingerprint, { bytes }] of stream) {
          const { entry, example, waiting } = decode(messageRecord, bytes);
          const ours = recordOf(first, fingerprint);
          expect(entry).toEqual(ours.entry);
          expect(Boolean(waiting)).toBe(Boolean(ours.waiting));
          if (labelOf(entry)) expect(example).toEqual(ours.example);
        }
      }),
    ),
    { numRuns: 500 },
  );
});
