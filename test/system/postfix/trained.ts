// A store that is trained on part of the corpus, and unseen mail of each band.
import { cpSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { spamAssassinCorpus } from '../../../scripts/corpus.ts';
import { bogogate } from '../../support/bogogate.ts';
import { scratch } from '../../support/scratch.ts';

/** A corpus message as a client sends it: without its mbox line, and without a former delivery's marks. */
function asSent(path) {
  const text = readFileSync(path, 'latin1');
  return Buffer.from(
    text.replace(/^From .*\n/, '').replace(/^(Return-Path|Delivered-To):.*\n/gim, ''),
    'latin1',
  );
}

export async function classify(data, paths) {
  const result = await bogogate(['classify', '--json', '--data', data, ...paths]);
  expect(result.code, result.stderr).toBe(0);
  return result.json();
}

export async function trainedStore() {
  const corpus = spamAssassinCorpus();
  const data = scratch();
  const paths = (label) =>
    corpus.filter((file, at) => at % 6 === 0 && file.label === label).map(({ path }) => path);
  const training = await bogogate([
    'train',
    '--data',
    data,
    '--spam',
    ...paths('spam'),
    '--ham',
    ...paths('ham'),
  ]);
  expect(training.code, training.stderr).toBe(0);
  return data;
}

/** `mail(band, mark)` gives a message from well inside that band, whose last line is `mark`. */
export async function trainedSite() {
  const data = await trainedStore();
  const unseen = spamAssassinCorpus().filter((_, at) => at % 6 === 3);
  const verdicts = await classify(
    data,
    unseen.map(({ path }) => path),
  );
  const ranked = (band) =>
    verdicts.filter(({ verdict }) => verdict === band).sort((a, b) => a.spamicity - b.spamicity);
  const unsure = ranked('Unsure');
  const chosen = { Ham: ranked('Ham')[0], Spam: ranked('Spam').at(-1), Unsure: unsure[unsure.length >> 1] };
  return {
    mail: (band, mark) => Buffer.concat([asSent(chosen[band].name), Buffer.from(`\n${mark}\n`)]),
    /** A store of its own for a test that trains. */
    copy(folder = scratch()) {
      cpSync(data, folder, { recursive: true });
      return folder;
    },
  };
}
