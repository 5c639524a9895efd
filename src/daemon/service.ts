// What the parts of the daemon have in common.
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import type { Filter } from '../filter/listener.ts';
import type { Store } from '../store/store.ts';

/** Left to itself, each thread's space for new objects grows to 48 MB, and stays so. */
export const THREAD_LIMITS = { maxYoungGenerationSizeMb: 6 };

/** What the daemon gives a listener. */
export interface ListenerContext {
  config: Config;
  filter: Filter;
  log: Logger;
}

/** What the daemon gives a service on a thread of its own, which may write to the store. */
export interface StoreContext {
  config: Config;
  store: Store;
  log: Logger;
}

/** A running part of the daemon. */
export interface Service<Message = never> {
  /**
   * Checks a new configuration, throwing a `UserError` if it is wrong, and gives the step that puts it
   * in force. That step runs only if every service accepts. Listening addresses need a restart.
   */
  prepare?(config: Config): () => void;
  /** On a thread, it takes what the daemon gives to `ServiceThread.send`. */
  receive?(message: Message): void;
  /** Takes no new work, and resolves once the work in flight is done. */
  close(): Promise<void>;
}
