import { Argument, type Command } from 'commander';
import type { Label } from '../../message/example.ts';
import { QuarantineIndex } from '../../quarantine/quarantine-index.ts';
import { queuedMessage, queueItems } from '../../store/queue.ts';
import { openExistingStore, readStore } from '../../store/store.ts';
import { currentUser, labelMessages } from '../../training/label.ts';
import { fitIfOverdue } from '../../training/model.ts';
import { configOf } from '../arguments.ts';
import { printListing, printMessage } from '../listing.ts';
import { print } from '../output.ts';

async function list(flags: { json?: boolean }, command: Command): Promise<void> {
  const { data } = await configOf(command);
  printListing([...queueItems(readStore(data))], flags.json, `nothing waits for review in ${data}`);
}

async function show(id: string, _flags: unknown, command: Command): Promise<void> {
  const message = queuedMessage(readStore((await configOf(command)).data), id);
  await printMessage(message, message.example);
}

async function labelOne(id: string, label: Label, _flags: unknown, command: Command): Promise<void> {
  const config = await configOf(command);
  const store = openExistingStore(config.data);
  const message = queuedMessage(store, id);
  labelMessages(store, [message], label, { source: 'review', user: currentUser() });
  await fitIfOverdue(store, config.scoring);
  print(`Trained ${message.id} as ${label} in ${config.data}.`);

  if (config.actions.unsure !== 'quarantine' || label !== 'ham') return;
  for (const heldId of new QuarantineIndex(store, () => config).idsOf([message.fingerprint])) {
    print(`It is still held: bogogate quarantine release ${heldId}`);
  }
}

export function define(program: Command): void {
  const queue = program
    .command('queue')
    .description('the Unsure mail that waits for review')
    .addHelpText('after', '\nExamples:\n  bogogate queue list\n  bogogate queue label 3f9c2a61b0de spam');
  queue
    .command('list')
    .description('list it, oldest first')
    .option('--json', 'write JSON lines')
    .addHelpText('after', '\nExample:\n  bogogate queue list --json')
    .action(list);
  queue
    .command('show')
    .description('show one message as text')
    .argument('<id>')
    .addHelpText('after', '\nExample:\n  bogogate queue show 3f9c2a61b0de')
    .action(show);
  queue
    .command('label')
    .description('train one message, which leaves the queue')
    .argument('<id>')
    .addArgument(new Argument('<label>').choices(['spam', 'ham']))
    .addHelpText('after', '\nExample:\n  bogogate queue label 3f9c2a61b0de ham')
    .action(labelOne);
}
