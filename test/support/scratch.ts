import { randomInt } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

const folders = [];
afterAll(() => {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
});

/** A new folder, removed when the test file ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'bogogate-'));
  folders.push(folder);
  return folder;
}

/** The ports lie below the ephemeral range, so no client takes one. Each test worker has a block of them. */
const [FIRST_PORT, BLOCKS, BLOCK_SIZE] = [10_000, 44, 500];
/** The runner's process id, and chance below, keep it apart from another run on the same machine. */
const blockStart = FIRST_PORT + ((process.ppid + Number(process.env.VITEST_POOL_ID)) % BLOCKS) * BLOCK_SIZE;
let turn = randomInt(BLOCK_SIZE);

/** A loopback port that is free now, and that was given to no running test, which may not be listening yet. */
export async function freePort() {
  for (;;) {
    const port = blockStart + (turn++ % BLOCK_SIZE);
    const server = createServer();
    const free = await new Promise((resolve) => {
      server.once('error', () => resolve(false));
      server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
    });
    if (free) return port;
  }
}
