import { existsSync } from 'node:fs';
import { InvalidArgumentError, Option } from 'commander';
import { pathInConfig } from '../../config/load.ts';
import { counted } from '../../counted.ts';
import { UserError } from '../../errors.ts';
import { fieldValue } from '../../message/example.ts';
import { idOf, storedExample } from '../../store/queue.ts';
import { notedRuns } from '../../store/runs.ts';
import { openExistingStore, readStore, type Store } from '../../store/store.ts';
import { DAY, HOUR, MINUTE } from '../../time.ts';
import {
  type Entries,
  entriesFor,
  type Forgotten,
  forget,
  planForgetting,
  type Selection,
} from '../../training/forget.ts';
import { summarise } from '../../training/summary.ts';
import { type Call, Command } from '../command.ts';
import { printRuns } from '../listing.ts';
import { namedMessages } from '../named-messages.ts';
import { print, printTable, shortened } from '../output.ts';
import { settle } from '../settle.ts';

type Flags = Omit<Selection, 'fingerprints'> & { dryRun?: boolean };

const UNITS: Record<string, number> = { m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };

/** Takes only forms that are unambiguous, so not 01/02/2026. */
function timeArgument(text: string): number {
  const [, count, unit] = /^(\d+)([mhdw])$/.exec(text) ?? [];
  if (unit) return Date.now() - Number(count) * UNITS[unit];
  const [, day, clock = '00:00'] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d\S*))?$/.exec(text) ?? [];
  const time = Date.parse(`${day}T${clock}`);
  if (Number.isNaN(time) || !new Date(day).toISOString().startsWith(day)) {
    throw new InvalidArgumentError(
      'Give a local date or time, as 2026-03-31 or 2026-03-31T14:30, or an age: 30m, 12h, 7d, 2w.',
    );
  }
  return time;
}

/** The ledger holds absolute paths, but people type relative ones, a `~`, or a closing slash. */
function sourceArgument(text: string): string {
  const [, kind, path] = /^(train|folder):(.+)/.exec(text) ?? [];
  const isPath = path && (/^[/.~]/.test(path) || existsSync(path));
  return isPath ? `${kind}:${pathInConfig({ file: undefined }, path)}` : text;
}

function runArgument(text: string): string {
  if (/^(last|[0-9a-f]{8})$/i.test(text)) return text.toLowerCase();
  throw new InvalidArgumentError('Give "last", or the id of a run, as `train` and `status` show it.');
}

function labellerArgument(text: string): string {
  if (/^(user|source) ./s.test(text)) return text;
  throw new InvalidArgumentError("Give 'user NAME' or 'source NAME', as `status` and `suspects` show it.");
}

function lastRun(store: Store): string {
  const id = notedRuns(store).at(-1);
  if (id) return id;
  throw new UserError('this host has no run left to take back; `bogogate status` lists those of other hosts');
}

/** Prints what the run added, and gives the entries that it changed. */
function showRun(store: Store, id: string): Entries {
  const entries = entriesFor(store, { run: id });
  const run = summarise(entries).runs.find((other) => other.id === id);
  if (run) printRuns([run]);
  else if (notedRuns(store).includes(id)) print(`Run ${id} has no labels to take back.`);
  else throw new UserError(`there is no run ${id} to take back; \`bogogate status\` lists the runs`);
  return entries;
}

function printPlan(store: Store, plan: Forgotten[]): void {
  printTable(
    plan.map(({ fingerprint, before, after }) => {
      const example = storedExample(store, fingerprint);
      const subject = example ? fieldValue(example, 'subject') : '';
      return [idOf(fingerprint), `${before ?? 'queued'} -> ${after ?? 'erased'}`, shortened(subject, 70)];
    }),
  );
}

function summary(verb: string, plan: Forgotten[]): string {
  const kept = plan.filter(({ after }) => after).length;
  const others =
    kept > 0 ? `, and a label of ${counted(kept, 'message')} that another label still covers` : '';
  return `${verb} ${counted(plan.length - kept, 'message')}${others}.`;
}

async function run(
  { config, flags: { dryRun, ...conditions } }: Call<Flags>,
  names: string[],
): Promise<void> {
  if (names.length === 0 && Object.keys(conditions).every((name) => name === 'label')) {
    throw new UserError(
      'nothing to forget: give a message, --run, --source, --user, --labeller, --since or --until',
    );
  }
  const store = dryRun ? readStore(config.data) : openExistingStore(config.data);
  const fingerprints: string[] = [];
  for await (const { fingerprint } of namedMessages(store, names)) fingerprints.push(fingerprint);
  const selection: Selection = names.length > 0 ? { ...conditions, fingerprints } : conditions;
  if (selection.run === 'last') selection.run = lastRun(store);
  const ofRun = selection.run && showRun(store, selection.run);
  const entries = ofRun && !selection.fingerprints ? ofRun : entriesFor(store, selection);

  if (dryRun) {
    const plan = planForgetting(store, selection, entries);
    printPlan(store, plan);
    print(summary('Would forget', plan));
  } else {
    print(summary('Forgot', forget(store, selection, entries)));
    await settle(store, config);
  }
}

export const command = new Command('forget', 'undo training, and erase the stored text of the messages')
  .argument('[message...]', 'a path, - or the id of a trained or queued message')
  .option('--run <id>', 'the labels from one run of `train`: its id (see `status`), or "last"', runArgument)
  .option(
    '--source <name>',
    'labels from this source (see `status`); "train" or a folder covers all under it',
    sourceArgument,
  )
  .option('--user <name>', 'labels that this user gave')
  .option(
    '--labeller <who>',
    "exactly the labels that a warning names: 'user NAME' or 'source NAME'",
    labellerArgument,
  )
  .addOption(
    new Option('--label <label>', 'with another condition: only the labels of this class').choices([
      'spam',
      'ham',
    ]),
  )
  .option('--since <time>', 'labels given at or after this time', timeArgument)
  .option('--until <time>', 'labels given before this time', timeArgument)
  .option('--dry-run', 'list what would change, and change nothing')
  .note('A label must meet every condition given. If it overruled an earlier label, that one returns.')
  .examples(
    'bogogate forget --run last',
    'bogogate forget message.eml',
    'bogogate forget --source train:/home/ann/old-mail',
    'bogogate forget --user ann --since 2d --dry-run',
  )
  .run(run);
