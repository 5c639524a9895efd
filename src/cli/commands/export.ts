import { once } from 'node:events';
import type { Command } from 'commander';
import { dumpLines } from '../../bogofilter/dump.ts';
import { readStore } from '../../store/store.ts';
import { wordlistRows } from '../../store/wordlist.ts';
import { configOf } from '../arguments.ts';
import { remark } from '../output.ts';

const WRITE_CHARS = 2 ** 16;

async function run(_flags: object, command: Command): Promise<void> {
  const { data } = await configOf(command);
  const store = readStore(data);
  if (store.size('wordlist') === 0) remark(`the store in ${data} holds no training`);

  // The first wait comes after the first row, so the totals and all rows are of one snapshot.
  let text = '';
  for (const line of dumpLines(store.state.totals, wordlistRows(store), new Date())) {
    text += line;
    if (text.length < WRITE_CHARS) continue;
    if (!process.stdout.write(text)) await once(process.stdout, 'drain');
    text = '';
  }
  process.stdout.write(text);
}

export function define(program: Command): void {
  program
    .command('export')
    .description('write the wordlist to standard output, as `bogoutil -d` does')
    .addHelpText(
      'after',
      '\nExamples:\n  bogogate export > wordlist.txt\n  bogogate export | bogoutil -l wordlist.db',
    )
    .action(run);
}
