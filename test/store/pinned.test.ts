import { setImmediate as turn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { openStore } from '../../src/store/store.ts';
import { scratch } from '../support/scratch.ts';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

test.each([2 ** 10, 2 ** 24])(
  'a pinned model of %i bytes stays as it was, through garbage collection and later fits',
  async (size) => {
    const store = openStore(scratch());
    const put = (byte) => store.write(() => store.tables.models.putSync('margin', Buffer.alloc(size, byte)));
    put(1);
    const view = store.pinned('models', 'margin');
    const snapshots = () => store.root.readerList().match(/\d+$/gm) ?? [];
    const [pinnedAt] = snapshots();
    for (let byte = 2; byte < 10; byte++) {
      store.refresh();
      // The library's weak reference holds the snapshot until the end of the turn.
      await turn();
      collectGarbage();
      await turn();
      put(byte);
    }
    expect(snapshots()).toContain(pinnedAt);
    expect(Buffer.compare(view, Buffer.alloc(size, 1))).toBe(0);
  },
);
