// `train` and `classify` as whole processes, beside bogofilter.
import { readFileSync, rmSync } from 'node:fs';
import { type Corpus, deal, type Folders, layOut, namesIn } from './corpora.ts';
import { BOGOGATE, folderMegabytes, heading, medians, type Run, row, scratch, timed } from './measure.ts';

const ROUNDS = 3;
const LARGE = 20_000;
const MILLION_TOKENS = 42_000;

export function trainOurs(data: string, { spam, ham }: Folders): Run {
  return timed([...BOGOGATE, 'train', '--data', data, '--spam', spam, '--ham', ham]);
}

function trainTheirs(data: string, { spam, ham }: Folders): Run {
  const first = timed(['bogofilter', '-C', '-d', data, '-s', '-b'], namesIn(spam));
  const second = timed(['bogofilter', '-C', '-d', data, '-n', '-b'], namesIn(ham));
  return { seconds: first.seconds + second.seconds, megabytes: Math.max(first.megabytes, second.megabytes) };
}

function afresh(train: typeof trainOurs, folders: Folders): Run & { store: number } {
  const data = scratch();
  const run = { ...train(data, folders), store: folderMegabytes(data) };
  rmSync(data, { recursive: true });
  return run;
}

export async function benchTrain(corpora: Corpus[]): Promise<void> {
  heading('train', 'messages', 'bogogate, s', 'bogofilter, s', 'times as fast', 'memory, MB', 'store, MB');
  for (const { name, files } of corpora) {
    for (const count of [files.length, LARGE]) {
      const folders = layOut(files, count);
      const [ours, theirs] = await medians(ROUNDS, [
        () => afresh(trainOurs, folders),
        () => afresh(trainTheirs, folders),
      ]);
      const pair = (key: 'megabytes' | 'store'): string =>
        `${Math.round(ours[key])} / ${Math.round(theirs[key])}`;
      row(
        name,
        `${count}`,
        ours.seconds,
        theirs.seconds,
        theirs.seconds / ours.seconds,
        pair('megabytes'),
        pair('store'),
      );
    }
  }
}

export async function benchClassify(corpora: Corpus[]): Promise<void> {
  heading('classify', 'messages', 'bogogate, s', 'bogofilter, s', 'times as fast', 'memory, MB');
  for (const { name, files } of corpora) {
    const { train, test } = deal(files);
    const [training, ourData, theirData] = [layOut(train), scratch(), scratch()];
    trainOurs(ourData, training);
    trainTheirs(theirData, training);
    for (const count of [test.length, LARGE]) {
      const { spam, ham } = layOut(test, count);
      const names = namesIn(spam, ham);
      const [ours, theirs] = await medians(ROUNDS, [
        () => timed([...BOGOGATE, 'classify', '--data', ourData, spam, ham]),
        () => timed(['bogofilter', '-C', '-d', theirData, '-T', '-b'], names),
      ]);
      const memory = `${Math.round(ours.megabytes)} / ${Math.round(theirs.megabytes)}`;
      row(name, `${count}`, ours.seconds, theirs.seconds, theirs.seconds / ours.seconds, memory);
    }
  }
}

export async function benchOneMessage([{ files }]: Corpus[]): Promise<void> {
  const { train, test } = deal(files);
  const data = scratch();
  trainOurs(data, layOut(train, MILLION_TOKENS));
  const { path } = test[test.length >> 1];
  const [bare, ...ours] = await medians(31, [
    () => timed([process.execPath, '-e', '0']),
    () => timed([...BOGOGATE, 'classify', '--data', data, path]),
    () => timed([...BOGOGATE, 'bogofilter', '--data', data, '-p'], readFileSync(path)),
  ]);
  heading('one message, over a million tokens stored', 'ms', '`node -e 0`, ms', 'times as long');
  for (const [at, name] of ['classify', 'bogofilter -p'].entries()) {
    row(name, ours[at].seconds * 1000, bare.seconds * 1000, ours[at].seconds / bare.seconds);
  }
}
