// Each flag, given to both programs with the same counts: the same output and the same exit code.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { bogogate, configFile } from '../../support/bogogate.ts';
import { describeWith } from '../../support/needs.ts';
import { scratch } from '../../support/scratch.ts';
import { exported, importedStore, real, realDump } from './real.ts';
import { DUMP, FAINT_HAM, HAM, MBOX, SPAM, UNSURE } from './words.ts';

describeWith(['bogofilter', 'bogoutil'], 'beside the real bogofilter', () => {
  const mail = scratch();
  const files = { spam: SPAM, ham: HAM, box: MBOX, 'Maildir/cur/1.a': SPAM, 'mh/1': HAM };
  const inputs = {
    spam: SPAM,
    ham: HAM,
    'faint ham': FAINT_HAM,
    unsure: UNSURE,
    mbox: MBOX,
    forged: `X-Bogosity: Ham\n${SPAM}`,
    names: `${mail}/spam\n${mail}/ham\n`,
    nothing: '',
  };
  const config = configFile({ scoring: { scorer: 'fisher' } });
  let both = '';

  beforeAll(async () => {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(mail, name)), { recursive: true });
      writeFileSync(join(mail, name), content);
    }
    for (const name of ['new', 'tmp']) mkdirSync(join(mail, 'Maildir', name));
    both = await importedStore(DUMP);
    real('bogoutil', ['-l', join(both, 'wordlist.db')], DUMP);
  });

  /** The place of the header and the version differ by design, and the last digits of -TT by rounding. */
  function outcome({ code, stdout }) {
    const text = stdout.replace(/version=\S+/g, '').replace(/(\.\d{10})\d{6}$/gm, '$1......');
    const verdict = /^X-Bogosity.*\n/gm;
    return { code, verdicts: text.match(verdict), rest: text.replace(verdict, '') };
  }

  async function compared(folder, flags, input) {
    const args = ['-d', folder, ...flags.replaceAll('@', `${mail}/`).split(' ').filter(Boolean)];
    const theirs = real('bogofilter', args, inputs[input]);
    const ours = await bogogate(['bogofilter', '--config', config, ...args], { input: inputs[input] });
    expect(outcome(ours)).toEqual(outcome(theirs));
    return { ours, theirs };
  }

  const each = (flags, names) => flags.flatMap((flag) => names.map((name) => [flag, name]));

  test.each([
    ...each(['', '-v', '-t', '-T', '-TT', '-p', '-pe'], ['spam', 'ham', 'unsure']),
    ...each(['-T', '-e', '-tv', '-tT', '-T -T', '-Tv'], ['faint ham']),
    ...each(['-v', '-M', '-Mv', '-Mt', '-MT', '-MTT', '-Me', '-Mp', '-p'], ['mbox']),
    ...each(['-p'], ['forged']),
    ...each(['-b', '-bv', '-bt', '-bT', '-b -TT'], ['names']),
    ...each(['-T', '-bT', '-B', '-B @ham @spam', '-vB @spam @ham', '-B @spam -t', '-TB @box'], ['nothing']),
    ...each(['-MTB @box @spam', '-TB @Maildir @mh', '-pB @spam @ham'], ['nothing']),
    ...each(
      ['-v -o 0.3', '-v -o0.9,0.8', '-v -o ,0.8', '-v -o 0.9,0', '-v -o 0.9,0.9', '-v -o ,0'],
      ['unsure'],
    ),
    ...each(['-T -m 0.1', '-T -m0.1,1,0.45', '-T -m ,5', '-T -m ,,0.4', '-TT -m0.1 -o0.6,0.2'], ['unsure']),
    ...each(['-sn', '-SN', '-Ss', '-Nn', '-us', '-uN', '-TTT', 'extra', '-d', '-m 0.1,1,3'], ['spam']),
  ])('bogofilter %s, given %s', (flags, input) => compared(both, flags, input));

  test('a folder without a wordlist is an error', async () => {
    expect((await compared(scratch(), '-v', 'spam')).ours.code).toBe(3);
  });

  test.each([
    [['-s', '-S'], 'ham'],
    [['-nv', '-Ns', '-Sn', '-N'], 'spam'],
    [['-sv', '-S'], 'mbox'],
    [['-nb'], 'names'],
    [['-sB @spam @ham', '-sv'], 'nothing'],
    [['-uv', '-Sn'], 'spam'],
    [['-u -e -p', '-Ns'], 'ham'],
    [['-u'], 'unsure'],
  ])('%j in turn, given %s, count as many messages', async (steps, input) => {
    const folder = scratch();
    cpSync(both, folder, { recursive: true });
    const totals = (dump) => /^\.MSG_COUNT \d+ \d+/m.exec(dump)[0];
    const report = ({ stderr }) => stderr.replace(/\d+ words/, 'words');
    for (const flags of steps) {
      const { ours, theirs } = await compared(folder, flags, input);
      expect(report(ours), flags).toBe(report(theirs));
      expect(totals(await exported(folder)), flags).toBe(totals(realDump(folder).toString()));
    }
  });
});
