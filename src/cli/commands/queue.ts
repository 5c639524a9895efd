import { Argument } from 'commander';
import type { Label } from '../../message/example.ts';
import { QuarantineIndex } from '../../quarantine/quarantine-index.ts';
import { queuedMessage, queueItems } from '../../store/queue.ts';
import { openExistingStore, readStore } from '../../store/store.ts';
import { currentUser, labelMessages } from '../../training/label.ts';
import { type Call, Command } from '../command.ts';
import { printListing, printMessage } from '../listing.ts';
import { print } from '../output.ts';
import { refitIfOverdue } from '../refit.ts';

function list({ config: { data }, flags }: Call<{ json?: boolean }>): void {
  printListing([...queueItems(readStore(data))], flags.json, `nothing waits for review in ${data}`);
}

async function show({ config }: Call, id: string): Promise<void> {
  await printMessage(queuedMessage(readStore(config.data), id));
}

async function labelOne({ config }: Call, id: string, label: Label): Promise<void> {
  const store = openExistingStore(config.data);
  const message = queuedMessage(store, id);
  labelMessages(store, [message], label, { source: 'review', user: currentUser() });
  await refitIfOverdue(store, config);
  print(`Trained ${message.id} as ${label} in ${config.data}.`);

  if (config.actions.unsure !== 'quarantine' || label !== 'ham') return;
  for (const heldId of new QuarantineIndex(store, () => config).idsOf([message.fingerprint])) {
    print(`It is still held: bogogate quarantine release ${heldId}`);
  }
}

export const command = new Command('queue', 'the Unsure mail that waits for review').examples(
  'bogogate queue list',
  'bogogate queue label 3f9c2a61b0de spam',
);
command
  .subcommand('list', 'list it, oldest first')
  .option('--json', 'write JSON lines')
  .examples('bogogate queue list --json')
  .run(list);
command
  .subcommand('show', 'show one message as text')
  .argument('<id>')
  .examples('bogogate queue show 3f9c2a61b0de')
  .run(show);
command
  .subcommand('label', 'train one message, which leaves the queue')
  .argument('<id>')
  .addArgument(new Argument('<label>').choices(['spam', 'ham']))
  .examples('bogogate queue label 3f9c2a61b0de ham')
  .run(labelOne);
