import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { dumpLines } from '../../bogofilter/dump.ts';
import { UserError } from '../../errors.ts';
import { Spool } from '../../filter/spool.ts';
import { readStore } from '../../store/store.ts';
import { wordlistRows } from '../../store/wordlist.ts';
import { type Call, Command } from '../command.ts';
import { remark } from '../output.ts';

const WRITE_CHARS = 2 ** 16;
const MEMORY_BYTES = 2 ** 26;

async function run({ config: { data } }: Call): Promise<void> {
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

export const command = new Command('export', 'write the wordlist to standard output, as `bogoutil -d` does')
  .examples('bogogate export > wordlist.txt', 'bogogate export | bogoutil -l wordlist.db')
  .run(run);
