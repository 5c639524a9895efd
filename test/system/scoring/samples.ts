// Part of the SpamAssassin corpus, read once for a test file.
import { readFileSync } from 'node:fs';
import { parse } from 'valibot';
import { spamAssassinCorpus } from '../../../scripts/corpus.ts';
import { scoring } from '../../../src/config/sections/scoring.ts';
import { corpusOf } from '../../../src/lab/corpus.ts';
import { readMessage } from '../../../src/message/reader.ts';

export const settings = parse(scoring, {});

export const corpus = corpusOf(
  spamAssassinCorpus()
    .filter((_, index) => index % 3 === 0)
    .map(({ path, label }) => ({ ...readMessage(readFileSync(path)), name: path, label })),
);
