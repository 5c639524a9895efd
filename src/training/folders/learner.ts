// Passes over folders. One whose stamp is unchanged is not even listed. A folder that cannot be listed is
// reported and left as it was last seen; any other failure ends the pass, which can be run again.

import { Memory } from '../../store/folders.ts';
import type { Store } from '../../store/store.ts';
import { shortHash } from './evidence.ts';
import type { Folder } from './folder.ts';
import { type Change, Look, type Tally, type Visit } from './scan.ts';

export interface PassOptions<F extends Folder> {
  /** Takes a folder that cannot be listed. It may throw, to end the pass. */
  onFailure(folder: F, error: unknown): void;
  /** Called between transactions. It may throw too. */
  onProgress?(): Promise<void>;
  /** Until when the folders are known, by other means, not to have changed. */
  quietUntil?: number;
}

export function byOwner<F extends Folder>(folders: F[]): Map<string, F[]> {
  const groups = new Map<string, F[]>();
  for (const folder of folders) {
    const group = groups.get(folder.owner) ?? [];
    group.push(folder);
    groups.set(folder.owner, group);
  }
  return groups;
}

export class Learner {
  private readonly store: Store;
  private readonly memory: Memory;
  /** When each folder was last found unchanged, and with which stamp, until `save` writes that. */
  private readonly unchanged = new Map<string, { time: number; stamp: string }>();
  private readonly run: string | undefined;

  /** `run` is the id that its decisions carry. */
  constructor(store: Store, run?: string) {
    this.run = run;
    this.store = store;
    this.memory = new Memory(store);
  }

  async pass<F extends Folder>(folders: F[], options: PassOptions<F>): Promise<Tally> {
    const tally: Tally = { spam: 0, ham: 0, relabelled: 0, read: 0, folders: 0 };
    const context = { store: this.store, tally, run: this.run, onProgress: options.onProgress };
    for (const owned of byOwner(folders).values()) {
      const now = Date.now();
      this.store.refresh();
      const visits = owned.map((own) => this.visit(own, now, options.quietUntil));
      const changes: Change[] = [];
      for (const visit of visits) {
        try {
          const stamp = await visit.folder.stamp();
          if (stamp === visit.record.stamp && visit.record.hasKeywords)
            this.unchanged.set(visit.id, { time: now, stamp });
          else changes.push({ ...visit, stamp, listing: await visit.folder.list() });
          tally.folders++;
        } catch (error) {
          options.onFailure(visit.folder, error);
        }
      }
      if (changes.length > 0) await new Look(context, visits, now).take(changes);
    }
    return tally;
  }

  private visit<F extends Folder>(folder: F, now: number, quietUntil = 0): Visit & { folder: F } {
    const id = shortHash(`${folder.owner}\n${folder.source}`);
    const record = this.memory.record(id) ?? {
      owner: shortHash(folder.owner),
      stamp: '',
      lookedAt: 0,
      hasKeywords: true,
      isBehind: false,
      unfinished: [],
    };
    const unchanged = this.unchanged.get(id);
    const lastLook = unchanged?.stamp === record.stamp ? unchanged.time : record.lookedAt;
    const lookedAt = record.lookedAt && !record.isBehind ? Math.max(lastLook, quietUntil) : record.lookedAt;
    return { id, folder, record: { ...record, lookedAt, foundAt: now } };
  }

  /** Writes when the unchanged folders were looked at, and drops what has been gone for long. */
  save(): void {
    this.memory.writeEach([...this.unchanged], ([id, { time, stamp }]) => {
      const record = this.memory.record(id);
      if (record?.stamp === stamp) this.memory.setRecord(id, { ...record, lookedAt: time, foundAt: time });
    });
    this.unchanged.clear();
    this.memory.prune(Date.now());
  }
}
