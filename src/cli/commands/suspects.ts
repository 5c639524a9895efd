import { Argument } from 'commander';
import { UserError } from '../../errors.ts';
import type { Label } from '../../message/example.ts';
import { findById, idOf } from '../../store/queue.ts';
import { openExistingStore, readStore } from '../../store/store.ts';
import { currentUser } from '../../training/label.ts';
import { checkLabels, suspectLabels } from '../../training/suspects.ts';
import { type Call, Command } from '../command.ts';
import { print, printJson, printTable, remark, shortened } from '../output.ts';
import { refitIfOverdue } from '../refit.ts';

async function list({ config, flags }: Call<{ json?: boolean }>): Promise<void> {
  const { suspects } = await suspectLabels(readStore(config.data), config.scoring);
  if (flags.json) {
    for (const { id, time, ...rest } of suspects)
      printJson({ id: idOf(id), ...rest, time: new Date(time).toISOString() });
    return;
  }
  if (suspects.length === 0)
    return remark('the last fit left no label to check; only the scorer margin looks for wrong ones');
  printTable([
    ['Id', 'Label', 'Would score', 'Left out', 'Whose', 'From', 'Subject'],
    ...suspects.map(({ id, label, spamicity, isLeftOut, labeller, from, subject }) => [
      idOf(id),
      label,
      spamicity.toFixed(4),
      isLeftOut ? 'yes' : 'no',
      labeller,
      shortened(from, 32),
      shortened(subject, 60),
    ]),
  ]);
  print();
  printTable([
    ['To see why:', 'bogogate explain ID'],
    ['To correct or confirm a label:', 'bogogate suspects label ID spam (or ham)'],
    ['To forget the message:', 'bogogate forget ID'],
  ]);
}

async function labelOne({ config }: Call, id: string, label: Label): Promise<void> {
  const store = openExistingStore(config.data);
  const fingerprint = findById(store, id);
  if (!fingerprint || checkLabels(store, [fingerprint], label, currentUser()) === 0)
    throw new UserError(`${id} is not the id of a trained message; \`bogogate suspects\` lists the ids`);
  print(`Trained ${idOf(fingerprint)} as ${label} in ${config.data}.`);
  await refitIfOverdue(store, config);
}

export const command = new Command('suspects', 'list the labels that look wrong, the worst first')
  .option('--json', 'write JSON lines')
  .note(
    '"Would score" is the spamicity without the label. A label that is left out does not train the model.',
  )
  .examples('bogogate suspects', 'bogogate suspects label 3f9c2a61b0de ham')
  .run(list);
command
  .subcommand('label', 'correct or confirm one label, which leaves the list')
  .argument('<id>')
  .addArgument(new Argument('<label>').choices(['spam', 'ham']))
  .examples('bogogate suspects label 3f9c2a61b0de ham')
  .run(labelOne);
