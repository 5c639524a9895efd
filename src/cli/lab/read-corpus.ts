// The labelled mail that the lab's commands work on: folders where they are named, or else the ledger.
import { join } from 'node:path';
import type { Config } from '../../config/schema.ts';
import type { ScoringSettings } from '../../config/sections/scoring.ts';
import { counted } from '../../counted.ts';
import { UserError } from '../../errors.ts';
import { corpusOf, type Sample } from '../../lab/corpus.ts';
import { type Holdout, holdoutOf } from '../../lab/holdout.ts';
import { sizeOf } from '../../lab/splits.ts';
import { readMailboxes } from '../../mailbox/mailboxes.ts';
import { settingsInForce } from '../../store/applied.ts';
import { storedImports } from '../../store/imports.ts';
import { liveExamples } from '../../store/ledger.ts';
import { idOf } from '../../store/queue.ts';
import { readStore, type Store } from '../../store/store.ts';
import { type Call, Command } from '../command.ts';
import { remark } from '../output.ts';

/** With fewer of a class, the part that is held out says nothing, and the rest is too thin to score by. */
export const LEAST_OF_A_CLASS = 20;

export interface CorpusFlags {
  spam?: string[];
  ham?: string[];
}

/** Whether the flags name mail to use in place of the ledger. */
export function namesMail({ spam, ham }: CorpusFlags): boolean {
  return Boolean(spam || ham);
}

async function samplesIn(flags: CorpusFlags): Promise<Sample[]> {
  const samples: Sample[] = [];
  const onProblem = (name: string, reason: string): void => remark(`${name}: ${reason}`);
  for (const label of ['spam', 'ham'] as const) {
    for await (const reading of readMailboxes(flags[label] ?? [], onProblem, { label }))
      samples.push({ ...reading, label });
  }
  return samples;
}

/** The corpus, without repeated bodies and in date order. Too few of either class is a UserError. */
export async function readCorpus(
  flags: CorpusFlags,
  config: Config,
  store: Store,
  least = LEAST_OF_A_CLASS,
): Promise<Sample[]> {
  const isNamed = namesMail(flags);
  const samples = isNamed
    ? await samplesIn(flags)
    : Array.from(liveExamples(store), (live) => ({ ...live, name: idOf(live.fingerprint) }));
  const corpus = corpusOf(samples);
  const { spam, ham } = sizeOf(corpus);
  if (Math.min(spam, ham) < least) {
    throw new UserError(
      `this needs ${least} different messages of each class, and ` +
        `${isNamed ? 'the named mail' : `the ledger in ${config.data}`} has ${spam} spam and ${ham} ham: ` +
        'name more with --spam PATH and --ham PATH',
    );
  }
  const repeated = samples.length - corpus.length;
  if (repeated > 0) remark(`left out ${counted(repeated, 'message')} whose body another message has`);
  return corpus;
}

export interface SearchFlags extends CorpusFlags {
  corpus?: string[];
  json?: boolean;
  html?: string;
  apply?: boolean;
}

/** A command with the flags that `tune` and `evolve` share. */
export function searchCommand(name: string, description: string): Command {
  return new Command(name, description)
    .option('--spam <path...>', `spam to ${name} on, in place of the ledger`)
    .option('--ham <path...>', 'good mail, likewise')
    .option('--json', 'write one JSON object')
    .option('--html <file>', 'also write a report with charts, as one HTML file')
    .option('--apply', 'switch to the result, if it beats the live settings on unseen mail');
}

/** What `tune` and `evolve` work on. */
export interface Search {
  config: Config;
  holdouts: (Holdout & { name: string })[];
  /** Whether that is named mail, in place of the ledger. */
  isNamed: boolean;
  live: ScoringSettings;
}

/** The ledger comes with its imported counts. The store is closed again, so that it can be opened to write. */
export async function readSearch({ config, flags }: Call<SearchFlags>): Promise<Search> {
  const store = readStore(config.data);
  const isNamed = namesMail(flags) || flags.corpus !== undefined;
  const imports = (isNamed ? [] : storedImports(store)).map(({ totals, rows }) => {
    const held = [...rows()];
    return { totals, rows: () => held };
  });
  const holdouts: Search['holdouts'] = [];
  async function add(name: string, paths: CorpusFlags): Promise<void> {
    holdouts.push({ name, ...holdoutOf(await readCorpus(paths, config, store), imports) });
  }
  if (namesMail(flags) || !isNamed) await add(isNamed ? 'the named mail' : 'the ledger', flags);
  for (const folder of flags.corpus ?? []) {
    await add(folder, { spam: [join(folder, 'spam')], ham: [join(folder, 'ham')] }).catch((error) => {
      throw error instanceof UserError ? new UserError(`--corpus ${folder}: ${error.message}`) : error;
    });
  }
  const live = settingsInForce(store, config.scoring);
  await store.close();
  return { config, holdouts, isNamed, live };
}
