import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { describeWith } from '../../support/needs.ts';
import { scratch } from '../../support/scratch.ts';

const shipped = (name) => fileURLToPath(new URL(`../../../systemd/${name}`, import.meta.url));
const run = (program, ...words) => spawnSync(program, words, { encoding: 'utf8' });

describeWith(['systemd-analyze'], 'the systemd unit', () => {
  // It exits 0 on a misspelt key, and only prints it.
  test('gives systemd-analyze verify nothing to say', () => {
    const result = run('systemd-analyze', 'verify', shipped('bogogate.service'));
    expect(result).toMatchObject({ status: 0, stdout: '', stderr: '' });
  });

  test('has an exposure of 2.0 or less', () => {
    const { stdout } = run('systemd-analyze', 'security', '--offline=true', shipped('bogogate.service'));
    expect(Number(/exposure level for \S+ ([\d.]+)/.exec(stdout)[1])).toBeLessThanOrEqual(2);
  });
});

describeWith(['systemd-sysusers', 'root'], 'the sysusers file', () => {
  test('makes a user who cannot log in', () => {
    const root = scratch();
    mkdirSync(join(root, 'etc'));
    expect(run('systemd-sysusers', `--root=${root}`, shipped('bogogate.sysusers')).status).toBe(0);
    expect(readFileSync(join(root, 'etc/passwd'), 'utf8')).toMatch(
      /^bogogate:.*:\/var\/lib\/bogogate:.*nologin$/m,
    );
  });
});
