// `train --rounds`: repetitive training on the ledger. The best round's repeats replace any earlier ones.

import type { ScoringSettings } from '../../config/sections/scoring.ts';
import { counted } from '../../counted.ts';
import { repetition } from '../../lab/rounds/repetition.ts';
import { roundsSection } from '../../lab/rounds/rounds-report.ts';
import { loadMethod } from '../../scoring/methods.ts';
import { amend } from '../../store/amend.ts';
import { settingsInForce } from '../../store/applied.ts';
import { repeatsOf, withRepeats } from '../../store/entry.ts';
import { storedImports } from '../../store/imports.ts';
import { ledgerEntries } from '../../store/ledger.ts';
import type { Store } from '../../store/store.ts';
import type { Call } from '../command.ts';
import type { TrainFlags } from '../commands/train.ts';
import { readCorpus } from '../lab/read-corpus.ts';
import { showReport } from '../lab/show.ts';
import { print, remark } from '../output.ts';

const BUILT_ON_COUNTS: ScoringSettings['scorer'][] = ['fisher', 'central-limit-2', 'central-limit-3'];

function record(store: Store, repeats: Map<string, number>, run: string): void {
  const now = Date.now();
  const repeated = [...ledgerEntries(store)].filter(([, entry]) => repeatsOf(entry) > 1);
  const fingerprints = new Set([...repeats.keys(), ...repeated.map(([fingerprint]) => fingerprint)]);
  amend(
    store,
    [...fingerprints].map((fingerprint) => ({
      fingerprint,
      change: (entry) => withRepeats(entry, repeats.get(fingerprint) ?? 1, now, run),
    })),
  );
}

export async function trainRounds(call: Call<TrainFlags>, store: Store, run: string): Promise<void> {
  const { config, flags } = call;
  const settings = settingsInForce(store, config.scoring);
  const scorer = BUILT_ON_COUNTS.includes(settings.scorer) ? settings.scorer : 'fisher';
  const mail = { corpus: await readCorpus({}, config, store), imports: storedImports(store) };
  const found = repetition(await loadMethod(scorer), settings, mail, flags.rounds ?? 0);
  await showReport('Repetitive training', [roundsSection(found, scorer)], flags);
  record(store, found.repeats, run);
  if (found.best === 0) print('No round missed less than full training, so every message counts once.');
  else
    print(
      `Kept round ${found.best}, in which ${counted(found.repeats.size, 'message')} counted more than once.`,
    );
  if (scorer !== settings.scorer) remark(`the live scorer, ${settings.scorer}, takes no notice of repeats`);
}
