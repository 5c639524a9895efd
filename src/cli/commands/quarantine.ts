import type { Config } from '../../config/schema.ts';
import { counted } from '../../counted.ts';
import { reasonOf, UserError } from '../../errors.ts';
import { type Address, formatAddress } from '../../net/address.ts';
import { type HeldAnywhere, HeldMail } from '../../quarantine/held-mail.ts';
import { remoteHeld } from '../../store/cluster.ts';
import { labelOf } from '../../store/entry.ts';
import { entryOf } from '../../store/ledger.ts';
import { openExistingStore, readStoreFile, type Store, storeFile } from '../../store/store.ts';
import { currentUser } from '../../training/label.ts';
import { addressArgument } from '../arguments.ts';
import { type Call, Command } from '../command.ts';
import { printListing, printMessage } from '../listing.ts';
import { print, remark } from '../output.ts';
import { refitIfOverdue } from '../refit.ts';

/** `--all` means all that this host holds. */
function choose(mail: HeldMail, ids: string[], all = false): HeldAnywhere[] {
  if (ids.length > 0 === all) throw new UserError('give either the ids of held messages or --all');
  return all ? mail.local.list() : mail.find(ids);
}

/** The store is opened only on first use, so held mail stays within reach while the store is locked or damaged. */
function opened(config: Config): { store(): Store; mail: HeldMail } {
  let open: Store | undefined;
  const store = (): Store => (open ??= openExistingStore(config.data));
  return { store, mail: new HeldMail(store, () => config) };
}

function heldElsewhere({ data, cluster }: Config): HeldAnywhere[] {
  try {
    const store = readStoreFile(storeFile(data));
    return store ? remoteHeld(store) : [];
  } catch (error) {
    remark(`${cluster.url ? "other hosts' mail is left out: " : ''}${reasonOf(error)}`);
    return [];
  }
}

async function list({ config, flags }: Call<{ json?: boolean }>): Promise<void> {
  const { mail } = opened(config);
  const held = [...mail.local.list(), ...heldElsewhere(config)].sort((a, b) => a.time - b.time);
  printListing(held, flags.json, `nothing is held in ${mail.local.folder}`);
}

async function show({ config }: Call, id: string): Promise<void> {
  await printMessage(await opened(config).mail.read(id));
}

async function releaseOne({ config, flags }: Call<{ upstream?: Address }>, id: string): Promise<void> {
  const { store, mail } = opened(config);
  const [held] = mail.find([id]);
  if (flags.upstream) config.quarantine.release = flags.upstream;
  const { accepted, refused, unlabelled } = await mail.release(id, currentUser());
  if (unlabelled) {
    remark(`the label ham was not stored: ${unlabelled}`);
  } else {
    print(`Trained ${id} as ham in ${config.data}.`);
    await refitIfOverdue(store(), config).catch((error) =>
      remark(`the model was not fitted: ${reasonOf(error)}`),
    );
  }
  if (accepted.length > 0) print(`Delivered to ${accepted.join(', ')}.`);
  for (const { recipient, reply } of refused) remark(`still held for ${recipient}: ${reply}`);
  if (refused.length === 0) return;
  const nextHop =
    'holder' in held
      ? `quarantine.release on ${held.host}`
      : `${formatAddress(config.quarantine.release)} (--upstream, or quarantine.release)`;
  throw new UserError(`${nextHop} did not take it for every recipient`);
}

async function confirmSome({ config, flags }: Call<{ all?: boolean }>, ids: string[]): Promise<void> {
  const { store, mail } = opened(config);
  // A release that reached only some recipients leaves good mail here, which --all must not take.
  const messages = choose(mail, ids, flags.all).filter(({ id, fingerprint }) => {
    if (!flags.all || labelOf(entryOf(store(), fingerprint)) !== 'ham') return true;
    remark(`${id} stays, since it is labelled ham; release it, or confirm it by its id`);
    return false;
  });
  await mail.remove(messages, 'confirm', currentUser());
  await refitIfOverdue(store(), config);
  print(`Removed ${counted(messages.length, 'message')}, trained as spam in ${config.data}.`);
}

async function deleteSome({ config, flags }: Call<{ all?: boolean }>, ids: string[]): Promise<void> {
  const { mail } = opened(config);
  const messages = choose(mail, ids, flags.all);
  await mail.remove(messages, 'delete', currentUser());
  print(`Deleted ${counted(messages.length, 'message')} from ${mail.local.folder}.`);
}

export const command = new Command('quarantine', 'the mail that is held back').examples(
  'bogogate quarantine release 9d41c07e52aa',
  'bogogate quarantine confirm --all',
);
command
  .subcommand('list', 'list it, oldest first')
  .option('--json', 'write JSON lines')
  .examples('bogogate quarantine list --json')
  .run(list);
command
  .subcommand('show', 'show one message as text')
  .argument('<id>')
  .examples('bogogate quarantine show 9d41c07e52aa')
  .run(show);
command
  .subcommand('release', 'deliver one message to its recipients, and train it as ham')
  .argument('<id>')
  .option(
    '--upstream <addr>',
    'the Postfix listener to release through (default: quarantine.release)',
    addressArgument,
  )
  .examples('bogogate quarantine release 9d41c07e52aa --upstream 127.0.0.1:10026')
  .run(releaseOne);
command
  .subcommand('confirm', 'train as spam, and remove')
  .argument('[id...]')
  .option('--all', 'all that this host holds')
  .examples('bogogate quarantine confirm 9d41c07e52aa')
  .run(confirmSome);
command
  .subcommand('delete', 'remove without training')
  .argument('[id...]')
  .option('--all', 'all that this host holds')
  .examples('bogogate quarantine delete 9d41c07e52aa')
  .run(deleteSome);
