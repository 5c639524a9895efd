// The one way to read, release, confirm and delete held mail. Mail that this host holds is dealt with here,
// and mail that another host of the cluster holds is dealt with by that host, on request.
import { readFileSync } from 'node:fs';
import type { Config } from '../config/schema.ts';
import type { Example, Reading } from '../message/example.ts';
import { readMessage } from '../message/reader.ts';
import { type RemoteHeld, remoteHeld } from '../store/cluster.ts';
import { hasStore, type Store } from '../store/store.ts';
import { labelMessages } from '../training/label.ts';
import { type Held, Quarantine } from './maildir.ts';
import { type Release, release, SOURCE } from './release.ts';

export type HeldAnywhere = Held | RemoteHeld;

/** `confirm` trains the mail as spam first. */
export type Removal = 'confirm' | 'delete';

const REMOVED_AT_ONCE = 200;

/** Loaded on first use, since only a host in a cluster needs it. */
const client = () => import('./remote/client.ts');

const readHeld = ({ file }: Held): Reading => readMessage(readFileSync(file));

export class HeldMail {
  protected readonly store: () => Store;
  private readonly config: () => Config;

  /** Given a function that opens the store, it finds, reads, releases and deletes local mail even if that throws. */
  constructor(store: Store | (() => Store), config: () => Config) {
    this.store = typeof store === 'function' ? store : () => store;
    this.config = config;
  }

  get local(): Quarantine {
    return new Quarantine(this.config());
  }

  /** Gives each message once. Throws a `UserError` for an id that no host holds. */
  find(ids: string[]): HeldAnywhere[] {
    const wanted = [...new Set(ids)];
    const here = new Map(this.local.find(wanted).map((held) => [held.id, held]));
    const remote = (id: string): RemoteHeld | undefined =>
      hasStore(this.config().data) ? remoteHeld(this.store(), id)[0] : undefined;
    return wanted.map((id) => here.get(id) ?? remote(id) ?? this.local.get(id));
  }

  async read(id: string): Promise<HeldAnywhere & Reading> {
    const [held] = this.find([id]);
    if ('file' in held) return { ...held, ...readHeld(held) };
    const { example } = await (await client()).askHolder(this.store(), [held], 'read', '');
    return { ...held, example: example as Example };
  }

  /** Another host delivers through its own `quarantine.release`. */
  async release(id: string, user: string): Promise<Release> {
    const [held] = this.find([id]);
    if ('file' in held) return release(this.config(), this.store, id, user);
    const { delivery } = await (await client()).askHolder(this.store(), [held], 'release', user);
    return delivery as Release;
  }

  async remove(messages: HeldAnywhere[], removal: Removal, user: string): Promise<void> {
    const { local } = this;
    for (let start = 0; start < messages.length; start += REMOVED_AT_ONCE) {
      const batch = messages.slice(start, start + REMOVED_AT_ONCE);
      const here = batch.filter((held) => 'file' in held);
      if (removal === 'confirm')
        labelMessages(this.store(), here.map(readHeld), 'spam', { source: SOURCE, user });
      for (const held of here) local.remove(held);

      const elsewhere = batch.filter((held) => 'holder' in held);
      for (const holder of new Set(elsewhere.map((held) => held.holder))) {
        const theirs = elsewhere.filter((held) => held.holder === holder);
        await (await client()).askHolder(this.store(), theirs, removal, user);
      }
    }
  }
}
