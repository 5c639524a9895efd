import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { InvalidArgumentError, Option } from 'commander';
import { type Dump, PRUNE, parseDump } from '../../bogofilter/dump.ts';
import type { Config } from '../../config/schema.ts';
import { counted } from '../../counted.ts';
import { codeOf, reasonOf, UserError } from '../../errors.ts';
import { STANDARD_INPUT } from '../../mailbox/listing.ts';
import { replaceImport, storedImports } from '../../store/imports.ts';
import { openExistingStore, openStore, type Store } from '../../store/store.ts';
import { type Call, Command } from '../command.ts';
import { print, remark } from '../output.ts';
import { settle } from '../settle.ts';

interface Flags {
  name?: string;
  remove?: string;
}

/** A dump's text is held beside its rows, at up to two bytes a character. */
const MAX_MEGABYTES = 250;

async function bytesOf(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of path === STANDARD_INPUT ? process.stdin : createReadStream(path)) {
    length += chunk.length;
    if (length > MAX_MEGABYTES * 1e6) throw new Error(`it is larger than ${MAX_MEGABYTES} MB; ${PRUNE}`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function readDump(path: string): Promise<Dump> {
  const origin = path === STANDARD_INPUT ? 'standard input' : path;
  const bytes = await bytesOf(path).catch((error) => {
    const reason =
      codeOf(error) === 'EISDIR'
        ? `it is a folder; give the output of \`bogoutil -d ${path}/wordlist.db\``
        : reasonOf(error);
    throw new UserError(`cannot read ${origin}: ${reason}`);
  });
  return parseDump(legacyHookDecode(bytes, 'utf-8'), origin);
}

function nameArgument(text: string): string {
  if (!/^\P{Cc}{1,255}$/u.test(text)) throw new InvalidArgumentError('Give a name of 1 to 255 characters.');
  return text;
}

function importNames(store: Store): string[] {
  return storedImports(store).map(({ name }) => name);
}

async function add(file: string, name: string, config: Config): Promise<void> {
  const { rows, totals, unusable, undecodable } = await readDump(file);
  const store = openStore(config.data);
  const earlier = importNames(store);
  try {
    replaceImport(store, name, rows, totals, Date.now());
  } catch (error) {
    if (codeOf(error) !== 'ERR_OUT_OF_RANGE') throw error;
    throw new UserError(
      'with the earlier imports, a count would pass 32 bits; remove one with --remove NAME',
    );
  }

  const replaced = earlier.includes(name) ? ', in place of the earlier import of that name' : '';
  print(
    `Imported ${counted(rows.length, 'token')} of ${totals.spam} spam and ${totals.ham} ham as "${name}"${replaced}.`,
  );
  if (unusable > 0)
    print(`Left out ${counted(unusable, 'token')} with white space, a control character or over 200 bytes.`);
  if (undecodable > 0) {
    remark(
      `left out ${counted(undecodable, 'token')} not in UTF-8; if the whole dump is in another charset, convert it, as with \`iconv -f windows-1252 -t utf-8\`, and import it again`,
    );
  }
  const others = earlier.filter((other) => other !== name);
  if (others.length > 0)
    remark(`it adds to ${others.join(', ')}; if one is an older copy of this wordlist, use --remove NAME`);
  await settle(store, config);
}

async function remove(name: string, config: Config): Promise<void> {
  const store = openExistingStore(config.data);
  const names = importNames(store);
  if (!names.includes(name)) {
    const held = names.length > 0 ? `it has ${names.join(', ')}` : 'it has none';
    throw new UserError(`the store in ${config.data} has no import named "${name}"; ${held}`);
  }
  replaceImport(store, name, [], { spam: 0, ham: 0 }, Date.now());
  print(`Removed the import "${name}".`);
  await settle(store, config);
}

async function run({ config, flags }: Call<Flags>, file: string | undefined): Promise<void> {
  if (file === undefined && flags.remove !== undefined) return remove(flags.remove, config);
  if (file === undefined || flags.remove !== undefined)
    throw new UserError('give either a dump to import (- for standard input), or --remove NAME');
  return add(file, flags.name ?? (file === STANDARD_INPUT ? 'stdin' : basename(file)), config);
}

export const command = new Command('import', "import bogofilter's wordlist")
  .argument('[file]', 'the output of `bogoutil -d`, or -')
  .option(
    '--name <name>',
    "a name for the import; it replaces one of the same name (default: the file's name)",
    nameArgument,
  )
  .addOption(new Option('--remove <name>', 'remove an import (`status` lists them)').conflicts('name'))
  .examples(
    'bogoutil -d ~/.bogofilter/wordlist.db | bogogate import --name old -',
    'bogogate import --remove old',
  )
  .run(run);
