// What the parts of the daemon have in common.
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import type { Filter } from '../filter/listener.ts';
import type { Store } from '../store/store.ts';
import { SECOND } from '../time.ts';

/** Left to itself, each thread's space for new objects grows to 48 MB, and stays so. */
export const THREAD_LIMITS = { maxYoungGenerationSizeMb: 6 };
/** A service on a thread has this long to finish its work. */
export const CLOSE_WITHIN = 10 * SECOND;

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
  /** Puts a new configuration in force, or throws a `UserError` and changes nothing. Addresses need a restart. */
  reload?(config: Config): void;
  /** On a thread, it takes what the daemon gives to `ServiceThread.send`. */
  receive?(message: Message): void;
  /** Takes no new work, and resolves once the work in flight is done. */
  close(): Promise<void>;
}
