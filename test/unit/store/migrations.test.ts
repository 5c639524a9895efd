// test/system/store/released.test.ts opens what the releases really stored.
import { expect, test } from 'vitest';
import { savedSignals, saveSignals } from '../../../src/store/signals.ts';
import { openStore, readStore } from '../../../src/store/store.ts';
import { FORMAT } from '../../../src/store/tables.ts';
import { scratch } from '../../support/scratch.ts';

test.each([1, 2])(
  'format %i has no signals while it is read, and gets room for them when written',
  async (format) => {
    const data = scratch();
    const old = openStore(data);
    const { resetSerial: _, ...state } = old.state;
    old.write(() => {
      old.state = { ...state, format, serial: 9, upheaval: 7 };
      old.tables.meta.putSync('fitClaimedAt', 1);
      old.tables.signals.dropSync();
    });
    await old.close();

    const read = readStore(data);
    expect([read.state.format, savedSignals(read, 'a')]).toEqual([format, {}]);
    await read.close();

    const store = openStore(data);
    expect(store.state).toEqual({ ...state, format: FORMAT, serial: 9, resetSerial: 7 });
    expect(store.tables.meta.get('fitClaimedAt')).toBeUndefined();
    saveSignals(store, 'a', { isReply: true }, 1);
    expect(savedSignals(store, 'a')).toEqual({ isReply: true });
  },
);
