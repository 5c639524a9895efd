// What a person can do with the mail that this host holds: read it, release it, confirm that it is spam,
// or delete it. A release and a confirmation train.
import { readFileSync, readlinkSync, symlinkSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, reasonOf, UserError } from '../errors.ts';
import { headerValue, withVerdict } from '../filter/x-bogosity.ts';
import type { Reading } from '../message/example.ts';
import { readMessage } from '../message/reader.ts';
import type { Address } from '../net/address.ts';
import { isRunning } from '../processes.ts';
import { type Delivery, type DeliverySettings, deliver } from '../smtp/deliver.ts';
import type { Store } from '../store/store.ts';
import { labelMessages } from '../training/label.ts';
import type { Held, Quarantine } from './maildir.ts';

const SOURCE = 'quarantine';
const REMOVED_AT_ONCE = 200;

/** `confirm` trains the mail as spam first. */
export type Removal = 'confirm' | 'delete';

/** `unlabelled` says why the message could not be trained as ham. */
export type Release = Delivery & { unlabelled?: string };

export function readHeld(held: Held): Reading {
  return readMessage(readFileSync(held.file));
}

/** Keeps two releases of one message apart, so that it is delivered once. Gives the step that ends the claim. */
function claim(quarantine: Quarantine, id: string): () => void {
  const lock = join(quarantine.folder, 'tmp', `${id}.release`);
  try {
    // A link is made whole or not at all, even on a full disk, which a file with content is not.
    symlinkSync(String(process.pid), lock);
    return () => unlinkSync(lock);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    if (isRunning(Number(readlinkSync(lock)))) {
      throw new UserError(`${id} is being released already; if it is not, remove ${lock}`);
    }
    unlinkSync(lock);
    return claim(quarantine, id);
  }
}

/**
 * Trains the message as ham, and delivers it with a Ham verdict, so that neither we nor the recipient's
 * rules catch it again. It stays held for each recipient that the next hop did not accept. The delivery does
 * not depend on the store, which may be given as the step that opens it.
 */
export async function release(
  store: Store | (() => Store),
  quarantine: Quarantine,
  id: string,
  via: Address,
  user: string,
  settings: DeliverySettings,
): Promise<Release> {
  const unclaim = claim(quarantine, quarantine.get(id).id);
  try {
    // Read again, since another release may have ended just before the claim.
    const held = quarantine.get(id);
    const bytes = readFileSync(held.file);
    let unlabelled: string | undefined;
    try {
      const opened = typeof store === 'function' ? store() : store;
      labelMessages(opened, [readMessage(bytes)], 'ham', { source: SOURCE, user });
    } catch (error) {
      unlabelled = reasonOf(error);
    }
    const result = await deliver(
      via,
      held.envelope,
      withVerdict([bytes], headerValue({ band: 'Ham', spamicity: 0 })),
      settings,
    );
    const waiting = result.refused.map(({ recipient }) => recipient);
    if (waiting.length === 0) quarantine.remove(held);
    else if (result.accepted.length > 0) await quarantine.keepFor(held, waiting);
    return unlabelled ? { ...result, unlabelled } : result;
  } finally {
    unclaim();
  }
}

export function remove(
  store: Store,
  quarantine: Quarantine,
  messages: Held[],
  removal: Removal,
  user: string,
): void {
  for (let start = 0; start < messages.length; start += REMOVED_AT_ONCE) {
    const batch = messages.slice(start, start + REMOVED_AT_ONCE);
    if (removal === 'confirm') labelMessages(store, batch.map(readHeld), 'spam', { source: SOURCE, user });
    for (const held of batch) quarantine.remove(held);
  }
}
