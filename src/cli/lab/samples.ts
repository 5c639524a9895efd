// The labelled mail that the lab's commands work on: folders where they are named, or else the ledger.
import type { Config } from '../../config/schema.ts';
import { counted } from '../../counted.ts';
import { UserError } from '../../errors.ts';
import { corpusOf, type Sample } from '../../lab/corpus.ts';
import { sizeOf } from '../../lab/splits.ts';
import { readMailboxes } from '../../mailbox/mailboxes.ts';
import { liveExamples } from '../../store/ledger.ts';
import { idOf } from '../../store/queue.ts';
import type { Store } from '../../store/store.ts';
import { remark } from '../output.ts';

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
  for (const label of ['spam', 'ham'] as const) {
    const readings = readMailboxes(flags[label] ?? [], (name, reason) => remark(`${name}: ${reason}`), {
      label,
    });
    for await (const reading of readings) samples.push({ ...reading, label });
  }
  return samples;
}

/** The corpus, without repeated bodies and in date order. Too few of either class is a UserError. */
export async function corpusFor(
  flags: CorpusFlags,
  config: Config,
  store: Store,
  least: number,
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
