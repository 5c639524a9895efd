// Sends the digest once a day, on a thread of its own. One that is missed, as while the daemon was down or
// Postfix refused it, is sent later that day.

import type { Service, StoreContext } from '../daemon/service.ts';
import { reasonOf } from '../errors.ts';
import { formatAddress } from '../net/address.ts';
import { MINUTE } from '../time.ts';

const LAST_DIGEST = 'digest';
const RETRY_AFTER = 15 * MINUTE;

export function start({ config: first, store, log }: StoreContext): Service {
  let config = first;
  let notBefore = 0;
  let sending = Promise.resolve();

  function complain(error: unknown): void {
    const via = formatAddress(config.digest.via ?? config.quarantine.release);
    log.error(`the digest was not sent through ${via} (digest.via): ${reasonOf(error)}`);
    notBefore = performance.now() + RETRY_AFTER;
  }

  async function sendIfDue(): Promise<void> {
    const now = new Date();
    const [hour, minute] = config.digest.at.split(':').map(Number);
    const isTime =
      performance.now() >= notBefore && now.getTime() >= new Date(now).setHours(hour, minute, 0, 0);
    if (!isTime || store.tables.meta.get(LAST_DIGEST) === now.toDateString()) return;
    const { sendDigest } = await import('./digest.ts');
    if (await sendDigest(store, config, complain)) log.info({ to: config.digest.to }, 'digest sent');
    else log.info('no digest today, since nothing is waiting');
    store.write(() => store.tables.meta.putSync(LAST_DIGEST, now.toDateString()));
  }

  function look(): void {
    sending = sending.then(sendIfDue).catch(complain);
  }

  setImmediate(look);
  const timer = setInterval(look, MINUTE);
  return {
    prepare: (next) => () => {
      config = next;
      notBefore = 0;
    },
    close(): Promise<void> {
      clearInterval(timer);
      return sending;
    },
  };
}
