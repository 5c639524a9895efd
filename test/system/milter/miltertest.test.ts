import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { serve } from '../../support/bogogate.ts';
import { describeWith } from '../../support/needs.ts';
import { freePort } from '../../support/scratch.ts';

const SCRIPT = fileURLToPath(new URL('conversation.lua', import.meta.url));

describeWith(['miltertest'], 'miltertest', () => {
  test("passes its script, and the log has Postfix's queue ids", async () => {
    const port = await freePort();
    const daemon = await serve(['--milter', `127.0.0.1:${port}`]);
    const { stdout } = await promisify(execFile)('miltertest', [
      '-D',
      `address=inet:${port}@127.0.0.1`,
      '-s',
      SCRIPT,
    ]);
    expect(stdout).toBe('passed\n');
    await daemon.logged((line) => line.queueId === 'FORGED');
    expect(daemon.log.flatMap((line) => line.queueId ?? [])).toEqual(['PLAIN', 'ABORTED', 'FORGED']);
  });
});
