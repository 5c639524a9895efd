import { chownSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { COMMANDS } from '../../../src/cli/program.ts';
import { bogogate } from '../../support/bogogate.ts';
import { clear, clearFolder, fileOf, folderOf, mail, run, trainedData } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { scratch } from '../../support/scratch.ts';

const status = async (data) => (await run(data, 'status', '--json')).json()[0];

let trained: string;
beforeAll(async () => {
  trained = await trainedData();
});

describe('classify', () => {
  test('gives a line a message, with an unrounded score in JSON', async () => {
    const folder = folderOf([clear('spam', 900), clear('ham', 900)]);
    const lines = (await run(trained, 'classify', '--json', folder)).json();
    expect(lines).toEqual([
      { name: join(folder, '00000.eml'), verdict: 'Spam', spamicity: expect.any(Number) },
      { name: join(folder, '00001.eml'), verdict: 'Ham', spamicity: expect.any(Number) },
    ]);
    const { stdout, stderr } = await run(trained, 'classify', folder);
    expect(stdout).toMatch(/^Spam +[01]\.\d{6} \S+0\.eml\nHam +0\.\d{6} \S+1\.eml\n$/);
    expect(stderr).toBe('');
  });

  test('on many files, which threads share, gives the same lines in the same order', async () => {
    const folders = [clearFolder('spam', 3100, 900), clearFolder('ham', 3100, 900)];
    writeFileSync(join(folders[1], '01234.eml'), '');
    const together = await run(trained, 'classify', '--json', ...folders);
    const apart = await Promise.all(folders.map((folder) => run(trained, 'classify', '--json', folder)));
    expect(together.json()).toHaveLength(6199);
    expect(together.stdout).toBe(apart[0].stdout + apart[1].stdout);
    expect(together.stderr).toMatch(/^bogogate: \S+01234.eml: the file is empty\n$/);
  });

  test('reads standard input, and takes --data after the command', async () => {
    const result = await bogogate(['classify', '--json', '--scorer', 'fisher', '--data', trained, '-'], {
      input: clear('spam', 900),
    });
    expect(result.json()).toMatchObject([{ name: '-', verdict: 'Spam' }]);
  });

  test('without a store says Unsure and why, and makes none', async () => {
    const data = join(scratch(), 'none');
    const { stdout, stderr } = await run(data, 'classify', fileOf(mail()));
    expect(stdout).toMatch(/^Unsure/);
    expect(stderr).toMatch(/bogogate train/);
    expect(existsSync(data)).toBe(false);
  });

  test('keeps a file name from steering the terminal', async () => {
    const folder = scratch();
    writeFileSync(join(folder, 'a\u001b[2J\u009b\n.eml'), mail());
    for (const form of [[], ['--json']]) {
      expect((await run(trained, 'classify', ...form, folder)).stdout.trimEnd()).not.toMatch(/\p{Cc}/u);
    }
  });
});

describe('train', () => {
  test('names the store, and changes nothing when it is run again', async () => {
    const data = scratch();
    const args = ['train', '--spam', clearFolder('spam', 3), '--ham', clearFolder('ham', 2)];
    expect((await run(data, ...args)).stdout).toMatch(new RegExp(`Trained 3 spam and 2 ham.\n.*${data}`));
    const before = await status(data);
    expect((await run(data, ...args)).stdout).toMatch(/Trained 0 spam and 0 ham; 5 messages needed no/);
    // The run itself is noted, which may take a page of the file.
    expect(await status(data)).toEqual({ ...before, bytes: expect.any(Number) });
  });

  test('names and counts a file that is no mail, and goes on', async () => {
    const folder = clearFolder('ham', 2);
    writeFileSync(join(folder, 'photo'), Buffer.from([0xff, 0xd8, 0, 0]));
    const { stdout, stderr } = await run(scratch(), 'train', '--ham', folder);
    expect(stdout).toMatch(/2 ham; 1 file skipped/);
    expect(stderr).toMatch(/photo: not mail/);
  });

  test('on many files, which another thread reads, counts as it does on few', async () => {
    const [spam, ham] = [clearFolder('spam', 900), clearFolder('ham', 900)];
    writeFileSync(join(ham, '00500.eml'), '');
    const [together, apart] = [scratch(), scratch()];
    const { stdout, stderr } = await run(together, 'train', '--spam', spam, '--ham', ham);
    expect(stdout).toMatch(/Trained 900 spam and 899 ham; 1 file skipped/);
    expect(stderr).toMatch(/00500.eml: the file is empty/);
    await run(apart, 'train', '--spam', spam);
    await run(apart, 'train', '--ham', ham);
    expect((await run(together, 'export')).stdout).toBe((await run(apart, 'export')).stdout);
  });

  test('trains nothing if a path is mistyped', async () => {
    const data = scratch();
    const result = await bogogate([
      '--data',
      data,
      'train',
      '--spam',
      clearFolder('spam', 1),
      '--ham',
      '/no/such',
    ]);
    expect([result.code, result.stderr]).toEqual([1, expect.stringMatching(/\/no\/such does not exist/)]);
    expect(readdirSync(data)).toEqual([]);
  });

  test('learns mail that is only an attachment', async () => {
    const pdf = (n) =>
      mail({
        from: `s${n}@mail${n}.example`,
        subject: '',
        headers: `Content-Type: application/pdf; name="prize voucher ${n}.pdf"\r\nContent-Transfer-Encoding: base64\r\n`,
        body: Buffer.from(`%PDF-1.4 ${n}`).toString('base64'),
      });
    const data = scratch();
    const spam = folderOf(Array.from({ length: 200 }, (_, n) => pdf(n)));
    await run(data, 'train', '--spam', spam, '--ham', clearFolder('ham', 200));
    expect((await run(data, 'classify', fileOf(pdf(900)))).stdout).toMatch(/^Spam/);
  });

  test('makes a store that only its owner can read', async () => {
    const data = join(scratch(), 'new');
    await run(data, 'train', '--ham', clearFolder('ham', 1));
    const paths = [data, ...readdirSync(data).map((name) => join(data, name))];
    expect(paths.map((path) => statSync(path).mode & 0o077)).toEqual(paths.map(() => 0));
  });
});

describeWith(['root'], 'under sudo', () => {
  test("the store stays its owner's, and the label is the person's", async () => {
    const data = join(scratch(), 'store');
    mkdirSync(data);
    chownSync(data, 65534, 65534);
    await bogogate(['--data', data, 'train', '--ham', clearFolder('ham', 1)], { env: { SUDO_USER: 'ann' } });
    expect(new Set(readdirSync(data).map((name) => statSync(join(data, name)).uid))).toEqual(
      new Set([65534]),
    );
    expect((await run(data, 'forget', '--user', 'ann')).stdout).toMatch(/Forgot 1 message/);
  });
});

test('without flags, the store is the user’s own', async () => {
  const home = scratch();
  const { stdout } = await bogogate(['status', '--json'], { env: { XDG_DATA_HOME: home } });
  const installed = existsSync('/var/lib/bogogate');
  expect(JSON.parse(stdout).data).toBe(installed ? '/var/lib/bogogate' : join(home, 'bogogate'));
});

test('status says what training is missing, and shows balance and sources', async () => {
  const data = scratch();
  await run(data, 'train', '--source', 'old-inbox', '--ham', clearFolder('ham', 30));
  const { stdout } = await run(data, 'status');
  expect(stdout).toMatch(/all Unsure: training needs \d+ more spam/);
  expect(stdout).toMatch(/0 spam, 30 ham/);
  expect(stdout).toMatch(/0 +30 .* old-inbox/);
});

test('explain shows the tokens that decided, strongest first', async () => {
  const file = fileOf(clear('spam', 900));
  const [{ verdict, spamicity, evidence }] = (await run(trained, 'explain', '--json', file)).json();
  expect({ verdict, spamicity }).toEqual({
    verdict: 'Spam',
    spamicity: (await run(trained, 'classify', '--json', file)).json()[0].spamicity,
  });
  const strengths = evidence.map(({ weight }) => Math.abs(weight));
  expect(strengths).toEqual(strengths.toSorted((a, b) => b - a));
  expect((await run(trained, 'explain', '--top', '100', file)).stdout).toMatch(
    /\+\d\.\d+ +spam +#+ +lottery/,
  );
});

describe('forget', () => {
  test('changes nothing in a dry run, and then just what that listed', async () => {
    const data = scratch();
    await run(data, 'train', '--spam', clearFolder('spam', 3));
    const file = fileOf(clear('spam', 1).replaceAll('\r\n', '\n'));
    const { stdout } = await run(data, 'forget', '--dry-run', file);
    expect(stdout).toMatch(/^[0-9a-f]{12} +spam -> erased .*\nWould forget 1 message/);
    expect((await status(data)).examples.spam).toBe(3);
    await run(data, 'forget', stdout.slice(0, 12));
    expect((await status(data)).examples.spam).toBe(2);
  });

  test.each([
    ['a closing slash', (folder) => `${folder}/`],
    ['a relative path', (folder) => relative('.', folder)],
    ['a tilde', (folder) => `~/${basename(folder)}`],
  ])('knows the folder of a source by %s', async (_, typed) => {
    const [data, folder] = [scratch(), clearFolder('spam', 3)];
    await run(data, 'train', '--spam', folder);
    const args = ['--data', data, 'forget', '--source', `train:${typed(folder)}`];
    expect((await bogogate(args, { env: { HOME: dirname(folder) } })).stdout).toMatch(/Forgot 3/);
  });

  test('takes a span of time', async () => {
    const data = scratch();
    await run(data, 'train', '--spam', clearFolder('spam', 3));
    expect((await run(data, 'forget', '--until', '2001-01-01')).stdout).toMatch(/Forgot 0/);
    expect((await run(data, 'forget', '--since', '1h')).stdout).toMatch(/Forgot 3/);
    expect((await status(data)).tokens).toBe(0);
  });

  test.each([[[]], [['--since', '01/02/2026']], [['--since', '2026-02-31']], [['no-such-thing']]])(
    'refuses %j',
    async (args) => {
      const { code, stderr } = await bogogate(['--data', trained, 'forget', ...args]);
      expect([code, stderr]).toEqual([
        1,
        expect.stringMatching(/nothing to forget|Give a local date|neither a path/),
      ]);
      expect((await status(trained)).examples).toEqual({ spam: 200, ham: 200 });
    },
  );
});

test('the help lists every command', async () => {
  const { stdout } = await bogogate(['--help']);
  for (const name of Object.keys(COMMANDS)) expect(stdout).toMatch(new RegExp(`^  ${name}\\b`, 'm'));
});
