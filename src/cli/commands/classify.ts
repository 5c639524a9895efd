import { availableParallelism } from 'node:os';
import type { Command } from 'commander';
import type { ScoringSettings } from '../../config/sections/scoring.ts';
import { listMailFiles, STANDARD_INPUT } from '../../mailbox/listing.ts';
import { configOf } from '../arguments.ts';
import { openClassifier, scorerOption } from '../classifier.ts';
import { type Report, reportsOn, type Setup } from '../classify/job.ts';
import { remark } from '../output.ts';
import { startProgress } from '../progress.ts';

interface Flags {
  json?: boolean;
  scorer?: ScoringSettings['scorer'];
}

/** A thread takes about as long to start and warm up as this many files take to score. */
const FILES_A_THREAD = 3000;

async function classify(paths: string[], { json = false, scorer }: Flags, command: Command): Promise<void> {
  const config = await configOf(command);
  const total = { messages: 0, problems: 0 };
  let say = remark;
  function onProblem(name: string, reason: string): void {
    total.problems++;
    say(`${name}: ${reason}`);
  }
  const files = listMailFiles(paths, onProblem, { everything: true });
  const setup: Setup = { config, override: scorer ? { scorer } : {}, json };
  const classifier = await openClassifier(config, setup.override);
  if (classifier.missing)
    remark(`with the store in ${config.data}, all mail is Unsure: ${classifier.missing}`);

  // On a terminal the lines themselves show progress.
  const progress = await startProgress('Scoring', files.length, files.length > 1 && !process.stdout.isTTY);
  say = progress.remark;
  function write({ lines, messages, problems }: Report): void {
    for (const problem of problems) onProblem(...problem);
    process.stdout.write(lines);
    total.messages += messages;
    progress.update(Math.min(total.messages, files.length));
  }

  const threads = files.includes(STANDARD_INPUT)
    ? 1
    : Math.min(Math.floor(files.length / FILES_A_THREAD), availableParallelism());
  if (threads > 1)
    await (await import('../classify/threads.ts')).reportOnThreads(files, setup, classifier, threads, write);
  else for await (const report of reportsOn(files, setup, classifier)) write(report);
  progress.stop();
  if (total.problems > 0 && total.messages === 0) process.exitCode = 1;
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
