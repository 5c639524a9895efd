import { once } from 'node:events';
import { tmpdir } from 'node:os';
import type { Command } from 'commander';
import { dumpLines } from '../../bogofilter/dump.ts';
import { UserError } from '../../errors.ts';
import { Spool } from '../../filter/spool.ts';
import { readStore } from '../../store/store.ts';
import { wordlistRows } from '../../store/wordlist.ts';
import { configOf } from '../arguments.ts';
import { remark } from '../output.ts';

const WRITE_CHARS = 2 ** 16;
const MEMORY_BYTES = 2 ** 26;

async function run(_flags: object, command: Command): Promise<void> {
  const { data } = await configOf(command);
  const store = readStore(data);
  if (store.size('wordlist') === 0) remark(`the store in ${data} holds no training`);

  // Spooled, so that a slow reader cannot hold the snapshot open, which would make the store grow.
  const spool = new Spool({ folder: tmpdir(), budget: MEMORY_BYTES, used: 0 });
  let text = '';
  for (const line of dumpLines(store.state.totals, wordlistRows(store), new Date())) {
    text += line;
    if (text.length < WRITE_CHARS) continue;
    spool.write(Buffer.from(text));
    text = '';
  }
  spool.write(Buffer.from(text));
  store.refresh();
  if (spool.failure) throw new UserError(`${spool.failure}; set TMPDIR to a folder with room for the dump`);
  for (const chunk of spool.chunks()) if (!process.stdout.write(chunk)) await once(process.stdout, 'drain');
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
