// The real bogofilter as a peer, on a wordlist of its own. Throws where the program is missing or fails.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Outcome } from '../../src/lab/metrics.ts';
import type { Label } from '../../src/message/example.ts';
import { bandOf, type Imported } from '../../src/scoring/scorer.ts';

export interface Filed {
  /** The path of a file that holds this message alone. */
  name: string;
  label: Label;
}

/** Its defaults, and three tunings (`-m min_dev,s`). */
export const TUNINGS = [[], ['-m', '0.44,0.1'], ['-m', '0.3,1'], ['-m', '0.2,1']];

const FLAGS = { spam: '-s', ham: '-n' };
const BANDS = { cutoffs: { ham: 0.45, spam: 0.99 }, missing: undefined };

function run(program: string, args: string[], input = ''): string {
  const { error, status, stdout, stderr } = spawnSync(program, args, { input, maxBuffer: 2 ** 30 });
  // bogofilter's exit codes 0 to 2 are verdicts.
  if (error || status === null || status > 2) throw new Error(`${program} failed: ${error ?? stderr}`);
  return stdout.toString();
}

function outcomesOf(messages: Filed[], lines: string[]): Outcome[] {
  if (lines.length !== messages.length)
    throw new Error(`bogofilter gave ${lines.length} scores for ${messages.length} messages`);
  return lines.map((line, index) => {
    const spamicity = Number(line.split(' ').at(-1));
    return { label: messages[index].label, spamicity, band: bandOf(spamicity, BANDS) };
  });
}

export class Bogofilter {
  private readonly folder = mkdtempSync(join(tmpdir(), 'bogofilter-'));

  train(messages: Filed[]): void {
    for (const label of ['spam', 'ham'] as const) {
      const own = messages.filter((message) => message.label === label);
      if (own.length > 0) this.each(own, [FLAGS[label]]);
    }
  }

  classify(messages: Filed[], tuning: string[] = []): Outcome[] {
    return outcomesOf(
      messages,
      this.each(messages, ['-TT', ...tuning])
        .trimEnd()
        .split('\n'),
    );
  }

  /** Scores each message at every tuning, then trains on it. A shell starts the many processes far sooner than Node. */
  replay(messages: Filed[]): Outcome[][] {
    const own = 'bogofilter -C -d "$0"';
    // Before its first message it has no wordlist, and will not run.
    const scores = TUNINGS.map(
      (tuning) => `if [ "$trained" ]; then ${own} -TT ${tuning.join(' ')} <"$file"; else echo 0.5; fi`,
    );
    const loop = `trained=; while read -r flag file; do ${scores.join('; ')}; ${own} "$flag" <"$file"; trained=1; done`;
    const list = messages.map(({ label, name }) => `${FLAGS[label]} ${name}\n`).join('');
    const lines = run('sh', ['-c', loop, this.folder], list).trimEnd().split('\n');
    return TUNINGS.map((_, place) =>
      outcomesOf(
        messages,
        lines.filter((_, line) => line % TUNINGS.length === place),
      ),
    );
  }

  /** Its wordlist, as `bogoutil -d` gives it. */
  dump(): Imported {
    const rows = run('bogoutil', ['-d', join(this.folder, 'wordlist.db')])
      .trimEnd()
      .split('\n')
      .map((line): [string, number, number] => {
        const [token, spam, ham] = line.split(' ');
        return [token, Number(spam), Number(ham)];
      });
    const [, spam, ham] = rows.find(([token]) => token === '.MSG_COUNT') ?? ['', 0, 0];
    return { totals: { spam, ham }, rows: () => rows.filter(([token]) => !token.startsWith('.')) };
  }

  remove(): void {
    rmSync(this.folder, { recursive: true });
  }

  private each(messages: Filed[], flags: string[]): string {
    const names = messages.map(({ name }) => `${name}\n`).join('');
    return run('bogofilter', ['-C', '-d', this.folder, '-b', ...flags], names);
  }
}
