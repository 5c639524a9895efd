// The mail of many files, in batches of a size that is worth handing to another thread.
import { type NamedReading, readMailFiles } from '../mailbox/mailboxes.ts';
import { type Label, textLength } from '../message/example.ts';

/** A batch ends at whichever it reaches first. */
const FULL = { messages: 100, chars: 500_000 };

/** A path that was given, with the files under it. */
export interface Corpus {
  path: string;
  label: Label;
  files: string[];
}

export function filesIn(corpora: Corpus[]): string[] {
  return corpora.flatMap((corpus) => corpus.files);
}

/** All of it is from one corpus. */
export interface MailBatch extends Omit<Corpus, 'files'> {
  readings: NamedReading[];
  problems: [name: string, reason: string][];
  /** How many files of all the corpora are read. */
  filesDone: number;
}

export async function* batchesOf(corpora: Corpus[]): AsyncGenerator<MailBatch> {
  let filesDone = 0;
  for (const { path, label, files } of corpora) {
    const readings: NamedReading[] = [];
    const problems: MailBatch['problems'] = [];
    const take = (): MailBatch => ({
      path,
      label,
      readings: readings.splice(0),
      problems: problems.splice(0),
      filesDone,
    });
    let chars = 0;
    for (const file of files) {
      for await (const { name, fingerprint, example } of readMailFiles(
        [file],
        (...problem) => problems.push(problem),
        { label },
      )) {
        chars += textLength(example);
        if (readings.push({ name, fingerprint, example }) < FULL.messages && chars < FULL.chars) continue;
        yield take();
        chars = 0;
      }
      filesDone++;
    }
    yield take();
  }
}
