import { execFileSync } from 'node:child_process';
import { lstatSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { bogogate } from '../../support/bogogate.ts';
import { clearFolder, fileOf, mail, run, trainedData } from '../../support/mail.ts';
import { scratch } from '../../support/scratch.ts';

const data = scratch();
beforeAll(() => run(data, 'train', '--ham', clearFolder('ham', 2)));

test('a backup does not take the place of a pipe or a device', async () => {
  const pipe = join(scratch(), 'pipe');
  execFileSync('mkfifo', [pipe]);
  for (const target of [pipe, '-']) {
    const { code, stderr } = await bogogate(['--data', data, 'backup', target]);
    expect([code, stderr]).toEqual([1, expect.stringContaining('not a plain file')]);
  }
  expect(lstatSync(pipe).isFIFO()).toBe(true);
});

test('a backup to a link goes where the link leads', async () => {
  const [file, link] = [join(scratch(), 'file'), join(scratch(), 'link')];
  writeFileSync(file, '');
  symlinkSync(file, link);
  await run(data, 'backup', link);
  expect((await run(scratch(), 'restore', file)).stdout).toContain('2 ham examples');
});

test('a file that is no backup is refused as such, and the store stays', async () => {
  const { code, stderr } = await bogogate(['--data', data, 'restore', fileOf(mail())]);
  expect([code, stderr]).toEqual([1, expect.stringContaining('is not a backup')]);
  expect((await run(data, 'status', '--json')).json()[0].examples.ham).toBe(2);
});

test('a restore keeps the fitted model of the backup', async () => {
  const [trained, file, other] = [await trainedData(), join(scratch(), 'backup'), scratch()];
  await run(trained, 'backup', file);
  await run(other, 'restore', file);
  const fittedAt = async (folder) => (await run(folder, 'status', '--json')).json()[0].fittedAt;
  expect(await fittedAt(other)).toBe((await fittedAt(trained)) ?? 'a time');
});
