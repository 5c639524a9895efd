import type { CommanderError } from 'commander';
import { type Flags, requestOf } from '../../bogofilter/flags.ts';
import { EXIT_CODES } from '../../bogofilter/output.ts';
import { Run } from '../../bogofilter/run.ts';
import { type Places, pathInConfig } from '../../config/load.ts';
import { reasonOf } from '../../errors.ts';
import { Command } from '../command.ts';
import { remark } from '../output.ts';

/** Exits with 3, since recipes would read the usual 1 as Ham. */
function fail(error: unknown): never {
  for (const line of reasonOf(error).split('\n')) remark(line);
  process.exit(EXIT_CODES.error);
}

export function exitAfterUsage({ exitCode }: CommanderError): never {
  process.exit(exitCode === 0 ? 0 : EXIT_CODES.error);
}

function oneMore(_value: string, count = 0): number {
  return count + 1;
}

async function run(paths: string[], flags: Flags): Promise<void> {
  process.on('uncaughtException', fail);
  process.stdout.prependListener('error', fail);
  const { data, config } = command.optsWithGlobals<Places>();
  const inherited = config === undefined ? process.env.BOGOFILTER_DIR || undefined : undefined;
  try {
    // A recipe may run this without a shell, so bogofilter expands a ~ itself.
    const own = flags.d && pathInConfig({ file: undefined }, flags.d);
    const places = { data: own || (data ?? inherited), config };
    process.exitCode = await new Run(requestOf(flags, paths)).exitCode(places);
  } catch (error) {
    fail(error);
  }
}

export const command = new Command('bogofilter', 'replace bogofilter in procmail, maildrop and mutt')
  .argument('[path...]', 'with -B: a message, a Maildir or a folder of messages')
  .option('-p', 'write the message to standard output, with its X-Bogosity header')
  .option('-e', 'exit with 0 for any verdict; with -p, whenever the mail was written')
  .option('-u', 'learn from the verdict, unless it is Unsure or the message has a label')
  .option('-s', 'label as spam')
  .option('-n', 'label as ham')
  .option('-S', 'take back a spam label')
  .option('-N', 'take back a ham label')
  .option('-M', 'the input is an mbox')
  .option('-b', 'read the paths from standard input, one on each line')
  .option('-B', 'read the paths given as arguments')
  .option('-v', 'print the X-Bogosity line', oneMore)
  .option('-t', 'print S, H or U, and the spamicity')
  .option('-T', 'the same, to six significant digits; -TT prints the spamicity alone', oneMore)
  .option('-d <dir>', 'the data folder, like --data')
  .option('-o <spam,ham>', 'the cutoffs; with a ham cutoff of 0, nothing is Unsure')
  .option('-m <min_dev,s,x>', 'score with fisher and these parameters')
  .option('--correct', 'with -s or -n: label the message only if this user gave it the other label')
  .option('--user <name>', 'label for this user: the label fixes the verdict for this user only')
  .option('--source <name>', 'a name for these labels, for `forget --source` (default: bogofilter)')
  // A stray -h in a filter recipe would replace the mail with the help text.
  .helpOption('--help')
  .exitOverride(exitAfterUsage)
  .showSuggestionAfterError(false)
  .note('It exits with 0 for Spam, 1 for Ham, 2 for Unsure and 3 for an error.')
  .examples(
    'bogogate bogofilter -p -e < message.eml',
    'bogogate bogofilter -Sn < message.eml',
    'bogogate bogofilter -T -B ~/Maildir',
  )
  .action(run);
