// Releases a message that this host holds, whether a command, the page or another host asked for it.
import { readFileSync, readlinkSync, symlinkSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import { codeOf, reasonOf, UserError } from '../errors.ts';
import { headerValue, withVerdict } from '../filter/x-bogosity.ts';
import { readMessage } from '../message/reader.ts';
import { isRunning } from '../processes.ts';
import { type Delivery, deliver } from '../smtp/deliver.ts';
import type { Store } from '../store/store.ts';
import { labelMessages } from '../training/label.ts';
import { Quarantine } from './maildir.ts';

/** The ledger's source for the labels that held mail is given. */
export const SOURCE = 'quarantine';

/** `unlabelled` says why the message could not be trained as ham. */
export type Release = Delivery & { unlabelled?: string };

/** Takes the lock that keeps two releases of one message from both delivering it. */
function takeLock(lock: string, id: string): void {
  try {
    // Unlike a file with content, a link is made whole or not at all, even on a full disk.
    symlinkSync(String(process.pid), lock);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    if (isRunning(Number(readlinkSync(lock)))) {
      throw new UserError(`${id} is being released already; if it is not, remove ${lock}`);
    }
    unlinkSync(lock);
    takeLock(lock, id);
  }
}

/**
 * Trains the message as ham, and delivers it to `quarantine.release` with a Ham verdict, so that neither we nor
 * the recipient's rules catch it again. It stays held for each recipient that the next hop did not accept.
 * It is delivered even if the store cannot be opened or written.
 */
export async function release(
  config: Config,
  store: () => Store,
  id: string,
  user: string,
): Promise<Release> {
  const quarantine = new Quarantine(config);
  const lock = join(quarantine.folder, 'tmp', `${quarantine.get(id).id}.release`);
  takeLock(lock, id);
  try {
    // Read again, since another release may have ended just before the lock was taken.
    const held = quarantine.get(id);
    const bytes = readFileSync(held.file);
    let unlabelled: string | undefined;
    try {
      labelMessages(store(), [readMessage(bytes)], 'ham', { source: SOURCE, user });
    } catch (error) {
      unlabelled = reasonOf(error);
    }
    const message = withVerdict([bytes], headerValue({ band: 'Ham', spamicity: 0 }));
    const result = await deliver(config.quarantine.release, held.envelope, message, config.smtp);
    const waiting = result.refused.map(({ recipient }) => recipient);
    if (waiting.length === 0) quarantine.remove(held);
    else if (result.accepted.length > 0) await quarantine.keepFor(held, waiting);
    return unlabelled ? { ...result, unlabelled } : result;
  } finally {
    unlinkSync(lock);
  }
}
