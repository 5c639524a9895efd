// A progress bar on a terminal, and nothing in a pipe.
import { printable } from '../printable.ts';
import { remark } from './output.ts';

export interface Progress {
  /** `done` of the total are done; `note` stands behind the bar. */
  update(done: number, note?: string): void;
  /** A remark that the bar does not overwrite. */
  remark(line: string): void;
  stop(): void;
}

const SILENT: Progress = { update() {}, remark, stop() {} };

export async function startProgress(title: string, total: number, wanted = true): Promise<Progress> {
  if (!wanted || !process.stderr.isTTY) return SILENT;
  const { default: cliProgress } = await import('cli-progress');
  const bar = new cliProgress.SingleBar(
    { format: `${title} {bar} {percentage}%  {note}`, barsize: 30, clearOnComplete: true, linewrap: true },
    cliProgress.Presets.shades_classic,
  );
  bar.start(total, 0, { note: '' });
  return {
    update: (done, note = '') => bar.update(done, { note: printable(note) }),
    remark(line): void {
      process.stderr.clearLine(0);
      process.stderr.cursorTo(0);
      remark(line);
    },
    stop: () => bar.stop(),
  };
}
