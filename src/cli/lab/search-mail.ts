// What `tune`, `evolve` and `train --rounds` work on: the mail, and the settings that are live.
import type { Config } from '../../config/schema.ts';
import type { ScoringSettings } from '../../config/sections/scoring.ts';
import { type Field, fieldOf } from '../../lab/contest.ts';
import { settingsInForce } from '../../store/applied.ts';
import { storedImports } from '../../store/imports.ts';
import { readStore } from '../../store/store.ts';
import { type CorpusFlags, corpusFor, namesMail } from './samples.ts';

/** With fewer of a class, the part that is held out says nothing, and the rest is too thin to score by. */
export const LEAST_OF_A_CLASS = 20;

/** The named paths, or else the ledger with its imported counts. The store is closed again, so that it can be changed. */
export async function readField(flags: CorpusFlags, config: Config): Promise<Field> {
  const store = readStore(config.data);
  const corpus = await corpusFor(flags, config, store, LEAST_OF_A_CLASS);
  const isNamed = namesMail(flags);
  const imports = (isNamed ? [] : storedImports(store)).map(({ totals, rows }) => {
    const held = [...rows()];
    return { totals, rows: () => held };
  });
  await store.close();
  return fieldOf(isNamed ? 'the named mail' : 'the ledger', corpus, imports);
}

export async function liveSettings(config: Config): Promise<ScoringSettings> {
  const store = readStore(config.data);
  const settings = settingsInForce(store, config.scoring);
  await store.close();
  return settings;
}
