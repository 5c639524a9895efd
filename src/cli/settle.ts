// What every command does after it has changed much of the training.
import type { Config } from '../config/schema.ts';
import { counted } from '../counted.ts';
import { Classifier } from '../filter/classifier.ts';
import { noteTime } from '../store/clock.ts';
import type { Store } from '../store/store.ts';
import { expire } from '../training/expiry.ts';
import type { HeadStart } from '../training/head-start.ts';
import { print, remark } from './output.ts';
import { refit } from './refit.ts';

/** Expires what is due, fits the model, and prints what the store now holds. */
export async function settle(store: Store, config: Config, headStart?: HeadStart): Promise<void> {
  const warning = noteTime(store);
  if (warning) remark(warning);
  const expired = expire(store, config.ledger, Date.now());
  if (expired > 0)
    print(`${counted(expired, 'old example')} expired; [ledger] in the configuration sets the limits.`);
  else await headStart?.switchToModel();
  await headStart?.stop();
  await refit(store, config);

  const { spam, ham } = store.state.examples;
  print(
    `The store in ${config.data} holds ${counted(spam, 'spam example')} and ${counted(ham, 'ham example')}.`,
  );
  const { missing } = await new Classifier(store).update(config.scoring);
  if (missing) remark(`all mail is Unsure for now: ${missing}`);
}

export function announceRun(run: string): void {
  print(`To take this run back: bogogate forget --run ${run}`);
}
