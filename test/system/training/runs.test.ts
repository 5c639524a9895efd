import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bogogate } from '../../support/bogogate.ts';
import { clearFolder, run } from '../../support/mail.ts';
import { scratch } from '../../support/scratch.ts';

const examples = async (data) => (await run(data, 'status', '--json')).json()[0].examples;
const wordlist = async (data) => (await run(data, 'export')).stdout;
const train = async (data, ...args) => /--run (\w+)/.exec((await run(data, 'train', ...args)).stdout)?.[1];

async function site() {
  const [data, spam, ham] = [scratch(), clearFolder('spam', 20), clearFolder('ham', 30)];
  const first = await train(data, '--spam', spam, '--ham', ham);
  return { data, spam, ham, first, before: await wordlist(data) };
}

test('a run with the flags swapped is taken back, and the labels that it overruled return', async () => {
  const { data, spam, ham, before } = await site();
  await train(data, '--spam', ham, '--ham', spam, clearFolder('ham', 5, 100));
  expect(await examples(data)).toEqual({ spam: 30, ham: 25 });

  const planned = await run(data, 'forget', '--run', 'last', '--dry-run');
  expect(planned.stdout).toMatch(/Would forget 5 messages, and a label of 50 messages/);
  await run(data, 'forget', '--run', 'last');
  expect(await wordlist(data)).toBe(before);
  expect((await run(data, 'classify', join(ham, '00003.eml'))).stdout).toMatch(/^Ham +0\.000000/);
});

test('an earlier run goes by its id, later ones stay, and "last" steps back from run to run', async () => {
  const { data, first } = await site();
  await train(data, '--spam', clearFolder('spam', 3, 100));
  await train(data, '--ham', clearFolder('ham', 4, 100));
  await run(data, 'forget', '--run', first);
  expect(await examples(data)).toEqual({ spam: 3, ham: 4 });
  await run(data, 'forget', '--run', 'last');
  expect(await examples(data)).toEqual({ spam: 3, ham: 0 });
  await run(data, 'forget', '--run', 'last');
  expect(await examples(data)).toEqual({ spam: 0, ham: 0 });
  expect(await bogogate(['--data', data, 'forget', '--run', 'last'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no run left'),
  });
});

test('taking back a run that only repeated what stood takes nothing', async () => {
  const { data, ham, before } = await site();
  expect(await train(data, '--ham', ham)).toBeUndefined();
  expect((await run(data, 'forget', '--run', 'last')).stdout).toContain('has no labels to take back');
  expect(await wordlist(data)).toBe(before);
});

test.each([
  ['0123abcd', /there is no run 0123abcd/],
  ['yesterday', /Give "last", or the id of a run/],
])('the run %s is refused', async (id, message) => {
  const { data, before } = await site();
  const { code, stderr } = await bogogate(['--data', data, 'forget', '--run', id]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(await wordlist(data)).toBe(before);
});

test('forgetting a Maildir leaves the folders in it, however often, and a parent folder covers them all', async () => {
  const [data, home] = [scratch(), scratch()];
  const folders = { '': ['ham', 0], '.Archive': ['ham', 10], '.Junk': ['spam', 0] };
  for (const [name, [label, first]] of Object.entries(folders)) {
    const folder = join(home, 'Maildir', name);
    mkdirSync(join(folder, 'new'), { recursive: true });
    renameSync(clearFolder(label, 4, first), join(folder, 'cur'));
    await train(data, `--${label}`, folder);
  }
  for (let times = 0; times < 2; times++) {
    await run(data, 'forget', '--source', `train:${home}/Maildir`);
    expect(await examples(data)).toEqual({ spam: 4, ham: 4 });
  }
  await run(data, 'forget', '--source', `train:${home}`);
  expect(await examples(data)).toEqual({ spam: 0, ham: 0 });
});
