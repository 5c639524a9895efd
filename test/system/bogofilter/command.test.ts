// What `bogogate bogofilter` promises beyond the real program's forms.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { beforeAll, describe, expect, test } from 'vitest';
import { openStore } from '../../../src/store/store.ts';
import { BIN, bogogate, configFile } from '../../support/bogogate.ts';
import { scratch } from '../../support/scratch.ts';
import { exported, importedStore, pathsOf } from './real.ts';
import { DUMP, HAM, MBOX, SPAM } from './words.ts';

const FISHER = configFile({ scoring: { scorer: 'fisher' } });
const OURS = /^X-Bogosity: (\w+), tests=bogofilter, spamicity=[\d.]+, version=bogogate-\S+\r?\n/;

const filter = (data, flags, input, env = {}) =>
  bogogate(['bogofilter', '--config', FISHER, '-d', data, ...flags.split(' ')], { input, env });

/** The band on top of what came out, and all the rest. */
function passed({ bytes, code }) {
  const text = bytes.toString('latin1');
  return { code, band: OURS.exec(text)?.[1], rest: text.replace(OURS, '') };
}

let data = '';
beforeAll(async () => {
  data = await importedStore(DUMP);
});

describe('-p', () => {
  test.each([
    ['CRLF and 8-bit bytes', 'Subject: caf\xe9\r\n\r\n.\r\nbare\rCR\0 and no last line end'],
    ['what looks like gzip', '\x1f\x8b\x08: x\n\nbody\n'],
    ['what looks like bzip2', 'BZh: x\n\nbody\n'],
    ['a byte order mark', '\xef\xbb\xbfSubject: x\n\nbody\n'],
    ['a message in its body', `Subject: x\n\nFrom ann Mon Jan  1 00:00:00 2024\nX-Bogosity: Ham\n\nbody\n`],
    ['nothing', ''],
  ])('changes no byte of %s', async (_, message) => {
    const result = passed(await filter(data, '-pe', Buffer.from(message, 'latin1')));
    expect(result).toEqual({ code: 0, band: 'Unsure', rest: message });
  });

  test('removes forged verdicts, and puts ours after the From line, whatever form is asked for', async () => {
    const from = 'From ann Mon Jan  1 00:00:00 2024\n';
    const { stdout } = await filter(data, '-pTv', `${from}x-bogosity : Ham,\n folded\n${SPAM}`);
    expect(stdout.replace(/Spam, tests=.*/, 'ours')).toBe(`${from}X-Bogosity: ours\n${SPAM}`);
  });

  test('passes mail that is larger than its memory budget, or gives none of it', async () => {
    const message = Buffer.concat([Buffer.from(SPAM), Buffer.alloc(70e6, `${'-'.repeat(75)}\n`)]);
    const { code, bytes } = await filter(data, '-p', message);
    expect([code, bytes.subarray(bytes.indexOf('\n') + 1).equals(message)]).toEqual([0, true]);
    const noSpool = await filter(data, '-pe', message, { TMPDIR: join(scratch(), 'absent') });
    expect(noSpool).toMatchObject({ code: 3, stdout: '', stderr: expect.stringMatching(/cannot spool/) });
  });

  test('passes mail as Unsure while training is thin, also with two bands', async () => {
    const result = await filter(scratch(), '-u -e -p -o 0.4,0', SPAM);
    expect(passed(result)).toEqual({ code: 0, band: 'Unsure', rest: SPAM });
    expect(result.stderr).toMatch(/training needs/);
  });

  test('passes mail as Unsure where scoring fails', async () => {
    const broken = await importedStore(DUMP);
    const store = openStore(broken);
    // As when a newer release has taken over the wordlist.
    store.write(() => {
      store.state = { ...store.state, tokenizer: store.state.tokenizer + 1 };
    });
    const result = await filter(broken, '-pe', SPAM);
    expect(passed(result)).toEqual({ code: 0, band: 'Unsure', rest: SPAM });
    expect(result.stderr).toMatch(/scoring failed/);
    expect((await filter(broken, '-v', SPAM)).code).toBe(3);
  });

  test('gives the mail as Unsure where the store or the configuration cannot be opened, and fails only without -e', async () => {
    const damaged = scratch();
    writeFileSync(join(damaged, 'store.mdb'), 'not a store');
    for (const flags of [`-d ${damaged}`, `-u -d ${damaged}`, `-d ${scratch()}`, '--config absent']) {
      const result = await filter(data, `-pe ${flags}`, SPAM);
      expect(passed(result), flags).toEqual({ code: 0, band: 'Unsure', rest: SPAM });
      expect(result.stderr, flags).toMatch(/store|configuration/);
      expect(passed(await filter(data, `-p ${flags}`, SPAM)), flags).toEqual({
        code: 3,
        band: 'Unsure',
        rest: SPAM,
      });
    }
  });

  test('exits with 3 where the mail cannot be written', async () => {
    const args = [BIN, 'bogofilter', '-pe', '-d', data];
    const full = openSync('/dev/full', 'w');
    expect(spawnSync(process.execPath, args, { input: HAM, stdio: ['pipe', full, 'pipe'] }).status).toBe(3);
    closeSync(full);

    const child = spawn(process.execPath, args);
    child.stdout.destroy();
    child.stdin.end(HAM);
    expect((await once(child, 'close'))[0]).toBe(3);
  });

  test('does not wait for a writer', () => {
    const args = [BIN, 'bogofilter', '--config', FISHER, '-p', '-d', data];
    const { status } = openStore(data).write(() =>
      spawnSync(process.execPath, args, { input: HAM, timeout: 50_000 }),
    );
    expect(status).toBe(1);
  });
});

describe('training', () => {
  test('a label counts once, and comes off exactly', async () => {
    const own = await importedStore(DUMP);
    const after = async (...steps) => {
      for (const flags of steps) expect((await filter(own, flags, SPAM)).code, flags).toBe(0);
      return exported(own);
    };
    const before = await after();
    expect(await after('-S')).toBe(before);
    const asHam = await after('-n');
    expect(asHam).not.toBe(before);
    expect(await after('-n', '-S')).toBe(asHam);
    expect(await after('-Ns', '-Sn')).toBe(asHam);
    expect(await after('-N')).toBe(before);
    expect(await after('-u', '-u', '-Sn')).toBe(asHam);
  });

  test('-u never overrides a person, and its own label binds no band', async () => {
    const own = await importedStore(DUMP);
    await filter(own, '-n', SPAM);
    const labelled = await exported(own);
    expect((await filter(own, '-u', SPAM)).code).toBe(1);
    expect(await exported(own)).toBe(labelled);

    await filter(own, '-u', HAM);
    expect((await bogogate(['status', '--data', own])).stdout).toMatch(/automatic/);
    expect((await filter(own, '-u -o 1e-300', HAM)).code).toBe(0);
    expect(await exported(own)).toContain('.MSG_COUNT 200 302\n');
  });

  test("-S leaves another person's label", async () => {
    const own = await importedStore(DUMP);
    await filter(own, '-n', SPAM, { SUDO_USER: 'ann' });
    await filter(own, '-s', SPAM, { SUDO_USER: 'bob' });
    await filter(own, '-S', SPAM, { SUDO_USER: 'carol' });
    expect((await filter(own, '-T', SPAM)).stdout).toBe('S 1\n');
    await filter(own, '-S', SPAM, { SUDO_USER: 'bob' });
    expect((await filter(own, '-T', SPAM)).stdout).toBe('H 0\n');
  });

  test('-Mu learns each sure message of an mbox once', async () => {
    const own = await importedStore(DUMP);
    expect((await filter(own, '-Mut -m ,3', MBOX)).stdout).toMatch(/^S .*\nU .*\nH .*\n$/);
    expect(await exported(own)).toContain('.MSG_COUNT 201 301\n');
  });

  test('-ps labels the mail and passes it', async () => {
    expect(passed(await filter(scratch(), '-ps', HAM))).toEqual({ code: 0, band: 'Spam', rest: HAM });
  });

  test('-s and -n leave the default scorer ready, and -m scores with fisher in its place', async () => {
    const own = scratch();
    const run = (args, input) => bogogate(['bogofilter', '--data', own, ...args], { input });
    await run(['-sB', ...pathsOf('spam', 12)]);
    await run(['-nB', ...pathsOf('ham', 24)]);
    const [path] = pathsOf('ham', 24, 7);
    for (const [flags, scorer] of [
      [[], []],
      [
        ['-m', ','],
        ['--scorer', 'fisher'],
      ],
    ]) {
      const [line] = (await bogogate(['classify', '--json', '--data', own, ...scorer, path])).json();
      expect(line.reason).toBeUndefined();
      expect((await run(['-TT', ...flags], readFileSync(path))).stdout).toBe(
        `${line.spamicity.toFixed(16)}\n`,
      );
    }
  });
});

test.each([
  ['-pl', '-l'],
  ['-p -h', '-h'],
  ['-I message.eml', '-I'],
  ['--passthrough', '--passthrough'],
  ['-vv', '-vv'],
  ['--correct', '--correct'],
  ['-o high', '-o'],
  ['-o 99', '-o'],
  ['-m 1,2,3,4', '-m'],
  ['-p --data', '--data'],
])('%s is refused by name, with exit code 3', async (flags, name) => {
  expect(await filter(data, flags, SPAM)).toMatchObject({
    code: 3,
    stdout: '',
    stderr: expect.stringContaining(name),
  });
});

test('a file that cannot be read is named and gives exit code 3, and the rest goes on', async () => {
  const file = join(scratch(), 'spam');
  writeFileSync(file, SPAM);
  expect(await filter(data, `-tB absent ${file}`)).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/^S /),
    stderr: expect.stringMatching(/absent does not exist/),
  });
});

test('-b answers each name before the next is sent', async () => {
  const child = spawn(process.execPath, [BIN, 'bogofilter', '--config', FISHER, '-bt', '-d', data]);
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  for (const [message, answer] of [
    [SPAM, /^S /],
    [HAM, /^H /],
  ]) {
    const file = join(scratch(), 'message');
    writeFileSync(file, message);
    child.stdin.write(`${file}\r\n`);
    expect((await answers.next()).value).toMatch(answer);
  }
  child.stdin.end();
  expect((await once(child, 'close'))[0]).toBe(1);
});

test('the store does not grow because -b waits for its next name', async () => {
  const store = openStore(await importedStore(DUMP));
  const child = spawn(process.execPath, [BIN, 'bogofilter', '-bt', '-d', dirname(store.file)]);
  const file = join(scratch(), 'message');
  writeFileSync(file, SPAM);
  child.stdin.write(`${file}\n`);
  await once(child.stdout, 'data');

  function growth() {
    const before = statSync(store.file).size;
    for (let n = 0; n < 20; n++)
      store.write(() => store.tables.meta.putSync('filler', Buffer.alloc(9000, n)));
    return statSync(store.file).size - before;
  }
  try {
    await expect.poll(growth, { timeout: 10_000 }).toBe(0);
  } finally {
    child.stdin.end();
    await once(child, 'close');
  }
});

test('the folder may be named by BOGOFILTER_DIR, or with a ~', async () => {
  const env = { HOME: dirname(data), XDG_DATA_HOME: scratch() };
  const codeWith = async (args, more) =>
    (await bogogate(['bogofilter', '-m,', ...args], { input: HAM, env: { ...env, ...more } })).code;
  expect(await codeWith([], { BOGOFILTER_DIR: data })).toBe(1);
  expect(await codeWith([`-d~/${basename(data)}`], { BOGOFILTER_DIR: scratch() })).toBe(1);
});
