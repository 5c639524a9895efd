// Adds to `HeldMail` a list of all that is held, here and on other hosts, for callers that ask again and again.
import { remoteHeld } from '../store/cluster.ts';
import { SECOND } from '../time.ts';
import { type HeldAnywhere, HeldMail, type Removal } from './held-mail.ts';
import type { Held } from './maildir.ts';
import type { Release } from './release.ts';

const FRESH_FOR = 2 * SECOND;

export class QuarantineIndex extends HeldMail {
  /** This host's mail by id, so that each envelope is read once. */
  private known = new Map<string, Held>();
  private all: HeldAnywhere[] = [];
  private byFingerprint = new Map<string, HeldAnywhere[]>();
  private refreshedAt = -Infinity;

  refresh(): void {
    const { local, known } = this;
    this.known = new Map();
    for (const [id, file] of local.messageFiles()) {
      const held = known.get(id)?.file === file ? known.get(id) : local.read(id, file);
      if (held) this.known.set(id, held);
    }
    this.all = [...this.known.values(), ...remoteHeld(this.store())];
    this.byFingerprint = new Map();
    for (const held of this.all) {
      if (!this.byFingerprint.get(held.fingerprint)?.push(held))
        this.byFingerprint.set(held.fingerprint, [held]);
    }
    this.refreshedAt = performance.now();
  }

  refreshIfOld(): void {
    if (performance.now() - this.refreshedAt > FRESH_FOR) this.refresh();
  }

  /** As of the last refresh, like `copiesOf`. */
  get count(): number {
    return this.all.length;
  }

  copiesOf(fingerprint: string): HeldAnywhere[] {
    return this.byFingerprint.get(fingerprint) ?? [];
  }

  /** The ids under which these messages are held at this moment. */
  idsOf(fingerprints: string[]): string[] {
    this.refresh();
    return fingerprints.flatMap((fingerprint) => this.copiesOf(fingerprint)).map(({ id }) => id);
  }

  /** Newest first. */
  list(): HeldAnywhere[] {
    this.refresh();
    return this.all.toSorted((a, b) => b.time - a.time);
  }

  override release(id: string, user: string): Promise<Release> {
    return super.release(id, user).finally(() => {
      // It may now be held for fewer recipients.
      this.known.delete(id);
      this.refreshedAt = -Infinity;
    });
  }

  override remove(messages: HeldAnywhere[], removal: Removal, user: string): Promise<void> {
    this.refreshedAt = -Infinity;
    return super.remove(messages, removal, user);
  }
}
