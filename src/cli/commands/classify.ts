import { availableParallelism } from 'node:os';
import { listMailFiles, STANDARD_INPUT } from '../../mailbox/listing.ts';
import { openClassifier, type ScoreFlags } from '../classifier.ts';
import { type Report, reportsOn } from '../classify/job.ts';
import { type Call, Command } from '../command.ts';
import { remark, withProgress } from '../output.ts';

/** A thread takes about as long to start and warm up as this many files take to score. */
const FILES_A_THREAD = 3000;

async function classify(call: Call<ScoreFlags>, paths: string[]): Promise<void> {
  const { config, flags } = call;
  const total = { messages: 0, problems: 0 };
  function onProblem(name: string, reason: string): void {
    total.problems++;
    remark(`${name}: ${reason}`);
  }
  const files = listMailFiles(paths, onProblem, { everything: true });
  const classifier = await openClassifier(config, flags);
  if (classifier.missing)
    remark(`with the store in ${config.data}, all mail is Unsure: ${classifier.missing}`);

  const threads = files.includes(STANDARD_INPUT)
    ? 1
    : Math.min(Math.floor(files.length / FILES_A_THREAD), availableParallelism());
  async function scoreAll(step: (done: number) => void): Promise<void> {
    function write({ lines, messages, problems }: Report): void {
      for (const problem of problems) onProblem(...problem);
      process.stdout.write(lines);
      total.messages += messages;
      step(Math.min(total.messages, files.length));
    }
    if (threads > 1)
      await (await import('../classify/threads.ts')).reportOnThreads(files, call, classifier, threads, write);
    else for await (const report of reportsOn(files, call, classifier)) write(report);
  }
  // On a terminal the lines themselves show progress.
  await withProgress('Scoring', files.length, scoreAll, files.length > 1 && !process.stdout.isTTY);
  if (total.problems > 0 && total.messages === 0) process.exitCode = 1;
}

export const command = new Command('classify', 'give the verdict on each message, and change nothing')
  .argument('<path...>', 'a message, an mbox, a Maildir, a folder of messages, or -')
  .option('--json', 'write JSON lines')
  .scorerOption()
  .examples('bogogate classify ~/Maildir', 'bogogate classify --json - < message.eml')
  .run(classify);
