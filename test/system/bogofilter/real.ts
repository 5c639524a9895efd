// The real bogofilter and bogoutil, without their configuration files, and mail for them to read.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { spamAssassinCorpus } from '../../../scripts/corpus.ts';
import { bogogate } from '../../support/bogogate.ts';
import { scratch } from '../../support/scratch.ts';

const CORPUS = spamAssassinCorpus();

/** Every `step`th message of a class, starting at `first`. */
export function pathsOf(label, step, first = 0) {
  return CORPUS.filter((file) => file.label === label)
    .filter((_, index) => index % step === first)
    .map(({ path }) => path);
}

export function real(program, args, input = '') {
  const { status, stdout, stderr } = spawnSync(program, ['-C', ...args], { input, maxBuffer: 2 ** 28 });
  return { code: status, bytes: stdout, stdout: stdout.toString(), stderr: stderr.toString() };
}

/** The folder of a wordlist that the real program made of these files. */
export function realWordlist(spam, ham, flags = []) {
  const folder = scratch();
  real('bogofilter', ['-d', folder, ...flags, '-s', '-b'], `${spam.join('\n')}\n`);
  real('bogofilter', ['-d', folder, ...flags, '-n', '-b'], `${ham.join('\n')}\n`);
  return folder;
}

export const realDump = (folder) => real('bogoutil', ['-d', join(folder, 'wordlist.db')]).bytes;

/** A new store that holds this dump alone. */
export async function importedStore(dump) {
  const data = scratch();
  const { code, stderr } = await bogogate(['import', '--data', data, '-'], { input: dump });
  if (code !== 0) throw new Error(stderr);
  return data;
}

/** A store's dump without the dates, which are the day's. */
export async function exported(data) {
  return (await bogogate(['export', '--data', data])).stdout.replace(/ \d{8}$/gm, '');
}
