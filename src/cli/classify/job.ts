// The lines that `classify` writes for some files, on whichever thread.
import type { Classifier } from '../../filter/classifier.ts';
import { scan, storedTask } from '../../filter/scan.ts';
import type { Verdict } from '../../filter/task.ts';
import { readMailFiles } from '../../mailbox/mailboxes.ts';
import { printable } from '../../printable.ts';
import { currentUser } from '../../training/label.ts';
import { openClassifier, type ScoreFlags } from '../classifier.ts';
import type { Call } from '../command.ts';
import { jsonLine } from '../output.ts';

/** A large mbox is reported in pieces of about this length. */
const REPORT_CHARS = 2 ** 14;

export interface Report {
  lines: string;
  messages: number;
  problems: [name: string, reason: string][];
}

function lineFor(name: string, { band, spamicity, reason }: Verdict, { json }: ScoreFlags): string {
  if (json) return jsonLine({ name, verdict: band, spamicity, reason });
  return `${band.padEnd(6)} ${spamicity.toFixed(6)} ${printable(name)}\n`;
}

export async function* reportsOn(
  files: string[],
  { config, flags }: Call<ScoreFlags>,
  classifier: Classifier,
): AsyncGenerator<Report> {
  const user = currentUser();
  const blank = (): Report => ({ lines: '', messages: 0, problems: [] });
  let report = blank();
  const readings = readMailFiles(files, (...problem) => report.problems.push(problem), { everything: true });
  for await (const reading of readings) {
    const { verdict } = scan(storedTask(classifier.store, reading, user), classifier, config);
    report.lines += lineFor(reading.name, verdict, flags);
    report.messages++;
    if (report.lines.length < REPORT_CHARS) continue;
    yield report;
    report = blank();
  }
  yield report;
}

export async function start(
  setup: Call<ScoreFlags>,
  opened?: Classifier,
): Promise<(files: string[]) => Promise<Report[]>> {
  const classifier = opened ?? (await openClassifier(setup.config, setup.flags));
  return async (files) => {
    const reports: Report[] = [];
    for await (const report of reportsOn(files, setup, classifier)) reports.push(report);
    return reports;
  };
}
