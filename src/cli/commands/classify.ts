import type { Command } from 'commander';
import type { ScoringSettings } from '../../config/sections/scoring.ts';
import type { Verdict } from '../../filter/intake.ts';
import { listMailFiles } from '../../mailbox/listing.ts';
import { readMailFiles } from '../../mailbox/mailboxes.ts';
import { printable } from '../../printable.ts';
import { configOf } from '../arguments.ts';
import { openJudge, scorerOption } from '../judge.ts';
import { jsonLine, remark } from '../output.ts';
import { startProgress } from '../progress.ts';

interface Flags {
  json?: boolean;
  scorer?: ScoringSettings['scorer'];
}

const WRITE_CHARS = 2 ** 14;

function lineFor(name: string, { band, spamicity, reason }: Verdict, json: boolean | undefined): string {
  if (json) return jsonLine({ name, verdict: band, spamicity, reason });
  return `${band.padEnd(6)} ${spamicity.toFixed(6)} ${printable(name)}\n`;
}

async function classify(paths: string[], flags: Flags, command: Command): Promise<void> {
  const config = await configOf(command);
  let problems = 0;
  let say = remark;
  const onProblem = (name: string, reason: string): void => {
    problems++;
    say(`${name}: ${reason}`);
  };
  const files = listMailFiles(paths, onProblem, { everything: true });
  const { judge } = await openJudge(config, flags.scorer && { scorer: flags.scorer });
  if (judge.missing) remark(`with the store in ${config.data}, all mail is Unsure: ${judge.missing}`);

  // On a terminal the lines themselves show progress.
  const progress = await startProgress('Scoring', files.length, files.length > 1 && !process.stdout.isTTY);
  say = progress.remark;
  let messages = 0;
  let lines = '';
  for await (const reading of readMailFiles(files, onProblem, { everything: true })) {
    lines += lineFor(reading.name, judge.verdict(reading), flags.json);
    progress.update(Math.min(++messages, files.length));
    if (lines.length < WRITE_CHARS && !process.stdout.isTTY) continue;
    process.stdout.write(lines);
    lines = '';
  }
  progress.stop();
  process.stdout.write(lines);
  if (problems > 0 && messages === 0) process.exitCode = 1;
}

export function define(program: Command): void {
  program
    .command('classify')
    .description('give the verdict on each message, and change nothing')
    .argument('<path...>', 'a message, an mbox, a Maildir, a folder of messages, or -')
    .option('--json', 'write JSON lines')
    .addOption(scorerOption())
    .addHelpText(
      'after',
      '\nExamples:\n  bogogate classify ~/Maildir\n  bogogate classify --json - < message.eml',
    )
    .action(classify);
}
