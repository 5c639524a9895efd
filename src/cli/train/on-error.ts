// `train --on-error`: labels only the mail that the live scorer gets wrong or is unsure of.

import type { Config } from '../../config/schema.ts';
import { Classifier } from '../../filter/classifier.ts';
import { scan, storedTask } from '../../filter/scan.ts';
import { evenlyMixed } from '../../lab/splits.ts';
import { readMailFiles } from '../../mailbox/mailboxes.ts';
import type { Label, Reading } from '../../message/example.ts';
import type { Store } from '../../store/store.ts';
import { type Corpus, filesIn } from '../../training/batches.ts';
import { labelMessages } from '../../training/label.ts';
import { sourceOf, type Trained, type TrainingRun } from '../../training/mailboxes.ts';
import { fitModel } from '../../training/model.ts';

/** A fit comes when the training has grown by this share, which keeps the whole run linear. */
const REFIT_GROWTH = 0.1;
const MOST_IMBALANCE = 2;

type LabelledMessage = Reading & { label: Label; source: string };

/** The classes are mixed, since a scorer that had seen only one would give that verdict to everything. */
async function readMixed(corpora: Corpus[], run: TrainingRun): Promise<LabelledMessage[]> {
  const mail: LabelledMessage[] = [];
  for (const { path, label, files } of corpora)
    for await (const { name, ...reading } of readMailFiles(files, run.onProblem, { label }))
      mail.push({ ...reading, label, source: run.source ?? sourceOf(path, name) });
  return evenlyMixed(mail);
}

/**
 * A scorer that knows little ham is slow to say Spam, so on errors alone it would learn ever more spam
 * and no ham. As Greg Louis did, a class that this run leaves far behind is topped up.
 */
function needsTopUp(label: Label, store: Store, trained: Trained): boolean {
  const other = label === 'spam' ? 'ham' : 'spam';
  const { examples } = store.state;
  return trained[label] < trained[other] && examples[label] * MOST_IMBALANCE < examples[other];
}

export async function trainOnError(
  store: Store,
  corpora: Corpus[],
  run: TrainingRun,
  config: Config,
): Promise<Trained> {
  const trained: Trained = { spam: 0, ham: 0, relabelled: 0, known: 0 };
  const mail = await readMixed(corpora, run);
  const files = filesIn(corpora).length;
  await fitModel(store, config.scoring);
  const classifier = await new Classifier(store).update(config.scoring);
  let unfitted = 0;
  for (const [done, { label, source, ...reading }] of mail.entries()) {
    run.onProgress((files * done) / mail.length, done + 1);
    // For no user, so that no user's own label decides.
    const { verdict } = scan(storedTask(store, reading, ''), classifier, config);
    if (verdict.band.toLowerCase() === label && !needsTopUp(label, store, trained)) {
      trained.known++;
      continue;
    }
    const [{ before }] = labelMessages(store, [reading], label, { ...run.maker, source });
    trained[before === label ? 'known' : label]++;
    if (before && before !== label) trained.relabelled++;
    const { spam, ham } = store.state.examples;
    if (++unfitted >= (spam + ham) * REFIT_GROWTH) {
      await fitModel(store, config.scoring);
      unfitted = 0;
    }
    await classifier.update(config.scoring);
  }
  return trained;
}
