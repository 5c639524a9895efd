import type { Command } from 'commander';
import { UserError } from '../../errors.ts';
import { type Address, formatAddress } from '../../net/address.ts';
import { confirm, readHeld, release } from '../../review/held.ts';
import { labelOf, NO_ENTRY } from '../../store/entry.ts';
import { type Held, Quarantine } from '../../store/quarantine.ts';
import { openStore } from '../../store/store.ts';
import { currentUser } from '../../training/label.ts';
import { fitIfOverdue } from '../../training/model.ts';
import { addressArgument, configOf } from '../arguments.ts';
import { printListing, printMessage } from '../listing.ts';
import { counted, print, remark } from '../output.ts';

function chosen(quarantine: Quarantine, ids: string[], all: boolean | undefined): Held[] {
  if (ids.length > 0 === Boolean(all)) throw new UserError('give either the ids of held messages or --all');
  return all ? quarantine.list() : [...new Set(ids)].map((id) => quarantine.get(id));
}

async function list(flags: { json?: boolean }, command: Command): Promise<void> {
  const quarantine = new Quarantine(await configOf(command));
  printListing(quarantine.list(), flags.json, `nothing is held in ${quarantine.folder}`);
}

async function show(id: string, _flags: unknown, command: Command): Promise<void> {
  const held = new Quarantine(await configOf(command)).get(id);
  await printMessage(held, readHeld(held).example);
}

async function releaseOne(id: string, flags: { upstream?: Address }, command: Command): Promise<void> {
  const config = await configOf(command);
  const store = openStore(config.data);
  const via = flags.upstream ?? config.quarantine.release;
  const { accepted, refused } = await release(store, new Quarantine(config), id, via, currentUser());
  await fitIfOverdue(store, config.scoring);

  print(`Trained ${id} as ham in ${config.data}.`);
  if (accepted.length > 0) print(`Delivered to ${accepted.join(', ')}.`);
  for (const { recipient, reply } of refused) remark(`still held for ${recipient}: ${reply}`);
  if (refused.length === 0) return;
  throw new UserError(
    `${formatAddress(via)} (--upstream, or quarantine.release) did not take it for every recipient`,
  );
}

async function confirmSome(ids: string[], flags: { all?: boolean }, command: Command): Promise<void> {
  const config = await configOf(command);
  const store = openStore(config.data);
  const quarantine = new Quarantine(config);
  // A release that reached only some recipients leaves good mail here, which a sweep must not take.
  const isHam = (held: Held): boolean =>
    labelOf(store.tables.ledger.get(held.fingerprint) ?? NO_ENTRY) === 'ham';
  const messages = chosen(quarantine, ids, flags.all).filter((held) => {
    if (!flags.all || !isHam(held)) return true;
    remark(`${held.id} stays, since it is labelled ham; release it, or confirm it by its id`);
    return false;
  });
  confirm(store, quarantine, messages, currentUser());
  await fitIfOverdue(store, config.scoring);
  print(`Removed ${counted(messages.length, 'message')}, trained as spam in ${config.data}.`);
}

async function deleteSome(ids: string[], flags: { all?: boolean }, command: Command): Promise<void> {
  const quarantine = new Quarantine(await configOf(command));
  const messages = chosen(quarantine, ids, flags.all);
  for (const held of messages) quarantine.remove(held);
  print(`Deleted ${counted(messages.length, 'message')} from ${quarantine.folder}.`);
}

export function define(program: Command): void {
  const quarantine = program
    .command('quarantine')
    .description('the mail that is held back')
    .addHelpText(
      'after',
      '\nExamples:\n  bogogate quarantine release 9d41c07e52aa\n  bogogate quarantine confirm --all',
    );
  quarantine
    .command('list')
    .description('list it, oldest first')
    .option('--json', 'write JSON lines')
    .action(list);
  quarantine.command('show').description('show one message as text').argument('<id>').action(show);
  quarantine
    .command('release')
    .description('deliver one message to its recipients, and train it as ham')
    .argument('<id>')
    .option(
      '--upstream <addr>',
      'a Postfix listener without the filter (default: quarantine.release)',
      addressArgument,
    )
    .action(releaseOne);
  quarantine
    .command('confirm')
    .description('train as spam, and remove')
    .argument('[id...]')
    .option('--all', 'all that is held')
    .action(confirmSome);
  quarantine
    .command('delete')
    .description('remove without training')
    .argument('[id...]')
    .option('--all', 'all that is held')
    .action(deleteSome);
}
