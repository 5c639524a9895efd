// The public corpora, and starting weights that have not seen the ones under test.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type CorpusFile, indexedCorpus, spamAssassinCorpus } from '../../scripts/corpus.ts';
import { traitWeights, WORTH } from '../../scripts/trait-weights.ts';
import type { Sample } from '../../src/lab/corpus.ts';
import { marginFrom } from '../../src/scoring/margin/margin.ts';
import type { Method } from '../../src/scoring/scorer.ts';
import type { MessageFiles } from './files.ts';

const ARCHIVES = { household: 'today.tar.xz', campaigns: 'today.tar.xz', recent: 'recent.tar.xz' };

export type CorpusName = 'SpamAssassin' | keyof typeof ARCHIVES;

/** The licence of `recent` does not let it into the shipped weights, so it is kept out of these too. */
const LICENSED = ['SpamAssassin', 'household', 'campaigns'] as const;

export interface HeldOutMargin {
  method: Method;
  /** The corpora that its starting weights were fitted to. With none, they are the prior. */
  teachers: CorpusName[];
}

/** `data` holds the corpus as a folder, or its archive, which is then unpacked into `scratch`. */
export function presentDayFolder(name: keyof typeof ARCHIVES, data: string, scratch: string): string {
  if (existsSync(join(data, name, 'index'))) return join(data, name);
  const archive = join(data, ARCHIVES[name]);
  if (!existsSync(archive)) throw new Error(`${data} has neither ${name}/index nor ${ARCHIVES[name]}`);
  execFileSync('tar', ['-xf', archive, '-C', scratch, name]);
  return join(scratch, name);
}

function remembered<T>(known: Map<string, T>, key: string, make: () => T): T {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}

/** Reads each corpus once, when it is first asked for. Without `data` there is only SpamAssassin. */
export class Corpora {
  private readonly files: MessageFiles;
  private readonly data: string | undefined;
  private readonly samples = new Map<string, Sample[]>();
  private readonly methods = new Map<string, Method>();

  constructor(files: MessageFiles, data?: string) {
    this.files = files;
    this.data = data;
  }

  whole(name: CorpusName): Sample[] {
    return remembered(this.samples, name, () => this.files.corpus(this.filesOf(name)));
  }

  /** One corpus after the other, each in the order that it had when whole. */
  cut(...names: CorpusName[]): Sample[] {
    return names.flatMap((name) =>
      remembered(this.samples, `${name}, cut`, () => this.whole(name).map((one) => this.files.cut(one))),
    );
  }

  /** `margin`, with starting weights from the licensed corpora that share no message with the mail under test. */
  marginFor(tested: Sample[]): HeldOutMargin {
    const fingerprints = new Set(tested.map(({ fingerprint }) => fingerprint));
    const teachers = LICENSED.filter((name) => name === 'SpamAssassin' || this.data).filter(
      (name) => !this.whole(name).some(({ fingerprint }) => fingerprints.has(fingerprint)),
    );
    const method = remembered(this.methods, teachers.join(), () =>
      marginFrom(
        traitWeights(
          teachers.map((name) => [this.whole(name), name === 'SpamAssassin' ? WORTH.old : WORTH.presentDay]),
        ),
      ),
    );
    return { method, teachers };
  }

  private filesOf(name: CorpusName): CorpusFile[] {
    if (name === 'SpamAssassin') return spamAssassinCorpus();
    if (!this.data) throw new Error(`The corpus ${name} needs --data`);
    return indexedCorpus(presentDayFolder(name, this.data, this.files.folder));
  }
}
