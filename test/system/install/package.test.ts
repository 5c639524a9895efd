// Installs the package outside the checkout, as a user would. It needs the npm registry, or npm's cache.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { clear, trainedData } from '../../support/mail.ts';
import { startRecorder } from '../../support/recorder.ts';
import { freePort, scratch } from '../../support/scratch.ts';
import { sendMail } from '../../support/smtp-client.ts';

const PATIENCE = 900_000;

async function sh(cwd, program, ...args) {
  return (await promisify(execFile)(program, args, { cwd })).stdout.trim();
}

/** A copy of the project's files, since packing builds dist/ anew under the other tests' feet. */
async function copyOfProject() {
  const copy = scratch();
  const files = await sh('.', 'git', 'ls-files', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\n').filter(existsSync)) cpSync(file, join(copy, file));
  return copy;
}

async function expectToFilter(bin) {
  const [recorder, port] = [await startRecorder(), await freePort()];
  const args = [
    'serve',
    '--data',
    await trainedData(),
    '--smtp',
    `127.0.0.1:${port}`,
    '--upstream',
    recorder.address,
  ];
  const daemon = spawn(bin, args, { cwd: scratch(), stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    const [line] = await once(createInterface({ input: daemon.stdout }), 'line');
    expect(JSON.parse(line).msg).toBe('ready');
    await sendMail(port, clear('spam', 900));
    expect(recorder.messages[0].data.toString()).toMatch(/^X-Bogosity: Spam/);
  } finally {
    daemon.kill('SIGKILL');
  }
}

test('installed from npm pack, it filters mail', { timeout: PATIENCE }, async () => {
  const [copy, prefix] = [await copyOfProject(), scratch()];
  symlinkSync(resolve('node_modules'), join(copy, 'node_modules'));
  const tarball = (await sh(copy, 'npm', 'pack', '--silent')).split('\n').at(-1);
  await sh(prefix, 'npm', 'install', '--global', '--prefix', prefix, '--prefer-offline', join(copy, tarball));
  await expectToFilter(join(prefix, 'bin', 'bogogate'));
});

test('installed from a git URL, it filters mail', { timeout: PATIENCE }, async () => {
  const [copy, project] = [await copyOfProject(), scratch()];
  await sh(copy, 'git', 'init', '--quiet');
  await sh(copy, 'git', 'add', '--all');
  await sh(
    copy,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.test',
    'commit',
    '--quiet',
    '-m',
    'Copy',
  );
  await sh(project, 'npm', 'install', '--prefix', project, '--prefer-offline', `git+file://${copy}`);
  await expectToFilter(join(project, 'node_modules', '.bin', 'bogogate'));
});
