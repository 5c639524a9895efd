// `train --rounds`: repetitive training on the ledger. The best round's repeats replace any earlier ones.

import type { ScoringSettings } from '../../config/sections/scoring.ts';
import { counted } from '../../counted.ts';
import { lineChart, percent, type Section } from '../../lab/report/document.ts';
import { type Repetition, repetition } from '../../lab/rounds/repetition.ts';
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

/** The paper's table and figure. */
function roundsSection({ rounds, best, train, test }: Repetition, scorer: string): Section {
  const shares = rounds.map(({ missed, wrong }) => [
    missed / test.spam,
    wrong.ham / train.ham,
    wrong.spam / train.spam,
  ]);
  const rows = rounds.map(({ cutoff, missed, wrong }, run) => [
    ...[run, missed, wrong.ham, wrong.spam].map(String),
    ...shares[run].map((share) => percent(share)),
    cutoff.toFixed(6),
    run === best ? 'best' : '',
  ]);
  const head = ['run', 'testfn', 'trainfp', 'trainfn', 'testfnpc', 'trainfppc', 'trainfnpc', 'cutoff', ''];
  const series = ['held-out spam missed', 'training ham wrong', 'training spam wrong'].map(
    (name, column) => ({
      name,
      points: shares.map((row, run): [number, number] => [run, 100 * row[column]]),
    }),
  );
  return {
    title: `Repetitive training, scored by ${scorer}`,
    blocks: [
      { text: `${train.spam} spam and ${train.ham} ham train; ${test.spam} and ${test.ham} are held out.` },
      {
        text: 'testfn: held-out spam missed. trainfp and trainfn: training ham and spam that are wrong or Unsure.',
      },
      { table: [head, ...rows] },
      { charts: [lineChart('Error by round', { name: 'round' }, { name: '%', min: 0 }, series)] },
    ],
  };
}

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
