// What `train --rounds` reports: the paper's table and figure.
import { lineChart, percent, type Section } from '../report/document.ts';
import type { Repetition } from './repetition.ts';

export function roundsSection({ rounds, best, train, test }: Repetition, scorer: string): Section {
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
