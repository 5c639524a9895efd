// The one way from a task to its result, for the milter, the proxy and the commands.
import type { Config } from '../config/schema.ts';
import type { Reading } from '../message/example.ts';
import { savedSignals } from '../store/signals.ts';
import type { Store } from '../store/store.ts';
import type { Classifier } from './classifier.ts';
import { dispositionsFor } from './policy.ts';
import type { Result, Task } from './task.ts';

/** The task of a message that a command read, as if it had come for `users`. */
export function storedTask(store: Store, message: Reading, ...users: string[]): Task {
  const signals = message.example.signals ?? savedSignals(store, message.fingerprint);
  return { envelope: { from: '', to: users }, signals, message };
}

export function scan(task: Task, classifier: Classifier, config: Config): Result {
  const verdict = classifier.classify(task);
  return { verdict, dispositions: dispositionsFor(task.envelope, verdict, config) };
}
