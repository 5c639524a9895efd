import { counted } from '../../counted.ts';
import { reasonOf, UserError } from '../../errors.ts';
import { ReviewQueue } from '../../review/queue.ts';
import { settingsInForce } from '../../store/applied.ts';
import { hasOutdatedModel } from '../../store/models.ts';
import { hasStore, openStore } from '../../store/store.ts';
import { currentUser } from '../../training/label.ts';
import { type Call, Command } from '../command.ts';
import { print, remark } from '../output.ts';
import { refit, refitIfOverdue } from '../refit.ts';
import { TerminalSession } from '../review/session.ts';
import { Terminal } from '../review/terminal.ts';

/** Reading more messages than this takes long enough to tell the user. */
const MANY = 2000;

async function review({ config }: Call): Promise<void> {
  const store = hasStore(config.data) ? openStore(config.data) : undefined;
  if (!store?.size('queue')) return remark(`nothing waits for review in ${config.data}`);
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new UserError('review needs a terminal (with ssh, give -t); a script can use `bogogate queue`');
  }
  if (hasOutdatedModel(store, settingsInForce(store, config.scoring).scorer)) await refit(store, config);
  const errors = new Set<string>();
  const queue = new ReviewQueue(store, config, (error) => errors.add(reasonOf(error)));
  if (store.size('queue') > MANY) remark(`reading ${counted(store.size('queue'), 'message')}`);
  await queue.settle();

  const terminal = new Terminal();
  const session = new TerminalSession(queue, terminal, currentUser());
  try {
    await session.run();
  } finally {
    terminal.close();
    queue.close();
  }
  if (errors.size > 0) throw new UserError(`some labels may not have been kept: ${[...errors].join('; ')}`);
  const { spam, ham } = session.given;
  if (spam + ham > 0) await refitIfOverdue(store, config);
  print(`Trained ${spam} as spam and ${ham} as ham in ${config.data}.`);
}

export const command = new Command(
  'review',
  'work through the Unsure mail in the terminal, a key for each group',
)
  .note(
    'Keys:',
    '  s spam   h ham   n skip   u undo   j/k next, previous   space/b scroll   / search   q quit',
    '  In a group of near copies, v views the next one, and x leaves that one out.',
  )
  .examples('ssh -t mx1 sudo bogogate review')
  .run(review);
