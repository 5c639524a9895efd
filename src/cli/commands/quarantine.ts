import type { Command } from 'commander';
import {
  findRemoteHeld,
  type RemoteHeld,
  readRemote,
  releaseRemote,
  remoteHeld,
  removeRemote,
} from '../../cluster/remote-held.ts';
import type { Config } from '../../config/schema.ts';
import { UserError } from '../../errors.ts';
import { type Address, formatAddress } from '../../net/address.ts';
import { confirm, readHeld, release } from '../../quarantine/actions.ts';
import { labelOf, NO_ENTRY } from '../../store/entry.ts';
import { type Held, Quarantine } from '../../store/quarantine.ts';
import { openStore, readStore, type Store } from '../../store/store.ts';
import { currentUser } from '../../training/label.ts';
import { fitIfOverdue } from '../../training/model.ts';
import { addressArgument, configOf } from '../arguments.ts';
import { printListing, printMessage } from '../listing.ts';
import { counted, print, remark } from '../output.ts';

interface Chosen {
  here: Held[];
  elsewhere: RemoteHeld[];
}

/** `--all` means all that this host holds. */
function choose(store: Store, quarantine: Quarantine, ids: string[], all = false): Chosen {
  if (ids.length > 0 === all) throw new UserError('give either the ids of held messages or --all');
  const chosen: Chosen = { here: all ? quarantine.list() : [], elsewhere: [] };
  const files = quarantine.messageFiles();
  for (const id of new Set(ids)) {
    const remote = !files.has(id) && findRemoteHeld(store, id);
    if (remote) chosen.elsewhere.push(remote);
    else chosen.here.push(quarantine.get(id, files));
  }
  return chosen;
}

async function opened(command: Command): Promise<{ config: Config; store: Store; quarantine: Quarantine }> {
  const config = await configOf(command);
  return { config, store: openStore(config.data), quarantine: new Quarantine(config) };
}

async function list(flags: { json?: boolean }, command: Command): Promise<void> {
  const config = await configOf(command);
  const quarantine = new Quarantine(config);
  const all = [...quarantine.list(), ...remoteHeld(readStore(config.data))].sort((a, b) => a.time - b.time);
  printListing(all, flags.json, `nothing is held in ${quarantine.folder}`);
}

async function show(id: string, _flags: unknown, command: Command): Promise<void> {
  const config = await configOf(command);
  const quarantine = new Quarantine(config);
  // Mail that is held here is shown whatever the state of the store.
  if (quarantine.messageFiles().has(id)) {
    const held = quarantine.get(id);
    return printMessage(held, readHeld(held).example);
  }
  const store = openStore(config.data);
  const { elsewhere } = choose(store, quarantine, [id]);
  for (const held of elsewhere) await printMessage(held, (await readRemote(store, held)).example);
}

async function releaseOne(id: string, flags: { upstream?: Address }, command: Command): Promise<void> {
  const { config, store, quarantine } = await opened(command);
  const [remote] = choose(store, quarantine, [id]).elsewhere;
  const via = flags.upstream ?? config.quarantine.release;
  const { accepted, refused } = remote
    ? await releaseRemote(store, remote, currentUser())
    : await release(store, quarantine, id, via, currentUser());
  await fitIfOverdue(store, config.scoring);

  print(`Trained ${id} as ham in ${config.data}.`);
  if (accepted.length > 0) print(`Delivered to ${accepted.join(', ')}.`);
  for (const { recipient, reply } of refused) remark(`still held for ${recipient}: ${reply}`);
  if (refused.length === 0) return;
  const nextHop = remote
    ? `quarantine.release on ${remote.host}`
    : `${formatAddress(via)} (--upstream, or quarantine.release)`;
  throw new UserError(`${nextHop} did not take it for every recipient`);
}

async function confirmSome(ids: string[], flags: { all?: boolean }, command: Command): Promise<void> {
  const { config, store, quarantine } = await opened(command);
  const { here, elsewhere } = choose(store, quarantine, ids, flags.all);
  // A release that reached only some recipients leaves good mail here, which a sweep must not take.
  const messages = here.filter(({ id, fingerprint }) => {
    if (!flags.all || labelOf(store.tables.ledger.get(fingerprint) ?? NO_ENTRY) !== 'ham') return true;
    remark(`${id} stays, since it is labelled ham; release it, or confirm it by its id`);
    return false;
  });
  confirm(store, quarantine, messages, currentUser());
  await removeRemote(store, elsewhere, 'confirm', currentUser());
  await fitIfOverdue(store, config.scoring);
  print(
    `Removed ${counted(messages.length + elsewhere.length, 'message')}, trained as spam in ${config.data}.`,
  );
}

async function deleteSome(ids: string[], flags: { all?: boolean }, command: Command): Promise<void> {
  const { store, quarantine } = await opened(command);
  const { here, elsewhere } = choose(store, quarantine, ids, flags.all);
  for (const held of here) quarantine.remove(held);
  await removeRemote(store, elsewhere, 'delete', currentUser());
  print(`Deleted ${counted(here.length + elsewhere.length, 'message')} from ${quarantine.folder}.`);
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
    .addHelpText('after', '\nExample:\n  bogogate quarantine list --json')
    .action(list);
  quarantine
    .command('show')
    .description('show one message as text')
    .argument('<id>')
    .addHelpText('after', '\nExample:\n  bogogate quarantine show 9d41c07e52aa')
    .action(show);
  quarantine
    .command('release')
    .description('deliver one message to its recipients, and train it as ham')
    .argument('<id>')
    .option(
      '--upstream <addr>',
      'a Postfix listener without the filter (default: quarantine.release)',
      addressArgument,
    )
    .addHelpText('after', '\nExample:\n  bogogate quarantine release 9d41c07e52aa --upstream 127.0.0.1:10026')
    .action(releaseOne);
  quarantine
    .command('confirm')
    .description('train as spam, and remove')
    .argument('[id...]')
    .option('--all', 'all that this host holds')
    .addHelpText('after', '\nExample:\n  bogogate quarantine confirm 9d41c07e52aa')
    .action(confirmSome);
  quarantine
    .command('delete')
    .description('remove without training')
    .argument('[id...]')
    .option('--all', 'all that this host holds')
    .addHelpText('after', '\nExample:\n  bogogate quarantine delete 9d41c07e52aa')
    .action(deleteSome);
}
