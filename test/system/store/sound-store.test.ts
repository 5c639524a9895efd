// The checks and the lock file's second name must not refuse a store that is sound.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { rebuildWordlist } from '../../../src/store/amend.ts';
import { openStore } from '../../../src/store/store.ts';
import { BIN, bogogate } from '../../support/bogogate.ts';
import { clearFolder, trainedData } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { scratch } from '../../support/scratch.ts';

/** An environment in which Node runs this code first. */
function preloading(code) {
  const file = join(scratch(), 'preload.cjs');
  writeFileSync(file, `const fs = require('node:fs');\n${code}`);
  return { NODE_OPTIONS: `--require ${file}` };
}

test.each(['EPERM', 'ENOTSUP', 'ENOSYS'])(
  'a file system that refuses hard links with %s will do',
  async (code) => {
    const env = preloading(`fs.linkSync = () => { throw Object.assign(new Error(), { code: '${code}' }); };`);
    const data = scratch();
    for (const count of [1, 2]) {
      const { stdout } = await bogogate(['--data', data, 'train', '--ham', clearFolder('ham', count)], {
        env,
      });
      expect(stdout).toContain(`${count} ham example`);
    }
    expect(readdirSync(data).sort()).toEqual(['store.mdb', 'store.mdb-lock']);
  },
);

describeWith(['root', 'setpriv'], 'a user who may read the store, but not write to its lock file', () => {
  test('is not told that it is damaged when a writer overtakes the check', async () => {
    const store = openStore(await trainedData());
    const hold = join(scratch(), 'hold');
    writeFileSync(hold, '');
    const env = preloading(`
      const { readSync } = fs;
      fs.readSync = (fd, into, start, length, position) => {
        if (position >= 2 * 4096) {
          fs.readSync = readSync;
          fs.writeSync(2, 'paused');
          while (fs.existsSync('${hold}'));
        }
        return readSync(fd, into, start, length, position);
      };`);
    chmodSync(`${store.file}-lock`, 0o444);
    // Root without this capability is bound by the file's mode.
    const command = [process.execPath, BIN, '--data', join(store.file, '..'), 'status'];
    const child = spawn('setpriv', ['--bounding-set=-dac_override', '--inh-caps=-dac_override', ...command], {
      env: { ...process.env, ...env },
    });
    const ended = Promise.all([once(child, 'close'), text(child.stdout)]);
    await once(child.stderr, 'data');
    for (let round = 0; round < 5; round++) rebuildWordlist(store);
    rmSync(hold);
    expect(await ended).toEqual([[0, null], expect.stringContaining('200 spam, 200 ham')]);
  });
});
