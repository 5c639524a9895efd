import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { waitTurn } from '../../../src/net/turns.ts';

const PIECE = 64 * 1024;

test('big messages share each turn of the event loop, and none is passed over', async () => {
  const moved = [];
  function send(name, pieces) {
    waitTurn(PIECE, () => {
      moved.push(name);
      if (pieces > 1) send(name, pieces - 1);
    });
  }
  for (const name of 'abcdef') send(name, 2);

  const turns = [];
  for (let turn = 0; turn < 4; turn++) {
    await nextTurn();
    turns.push(moved.splice(0).join(''));
  }
  expect(turns).toEqual(['abcd', 'efab', 'cdef', '']);
});

test('a piece that is larger than a turn goes all the same', async () => {
  await expect(new Promise((resolve) => waitTurn(100 * PIECE, () => resolve('gone')))).resolves.toBe('gone');
});
