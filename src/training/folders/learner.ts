// Finds the folders that changed, and has them scanned. One whose stamp is unchanged is not even listed. A
// folder that cannot be listed is reported and left as it was last seen. Any other failure ends the scan,
// which can be run again.
import { folderRecord, pruneFolders, setFolderRecord, writeEach } from '../../store/folders.ts';
import type { Store } from '../../store/store.ts';
import { shortHash } from './evidence.ts';
import type { Folder } from './folder.ts';
import { type ChangedFolder, type KnownFolder, scanChanges, type Tally } from './scan.ts';

interface ScanOptions<F extends Folder> {
  /** Takes a folder that cannot be listed. It may throw, to end the scan. */
  onFailure(folder: F, error: unknown): void;
  /** Called between transactions. It may throw too. */
  onProgress?(): Promise<void>;
  /** Until when the folders are known, by other means, not to have changed. */
  quietUntil?: number;
}

export function byOwner<F extends Folder>(folders: F[]): Map<string, F[]> {
  const groups = new Map<string, F[]>(folders.map(({ owner }) => [owner, []]));
  for (const folder of folders) groups.get(folder.owner)?.push(folder);
  return groups;
}

export class Learner {
  private readonly store: Store;
  private readonly onScanned: (tally: Tally) => void;
  private readonly run: string | undefined;
  /** When each folder was last found unchanged, and with which stamp, until `save` writes that. */
  private readonly unchanged = new Map<string, { time: number; stamp: string }>();

  /** `run` is the id of the run of `train` that its labels belong to, if any. */
  constructor(store: Store, onScanned: (tally: Tally) => void, run?: string) {
    this.store = store;
    this.onScanned = onScanned;
    this.run = run;
  }

  async scan<F extends Folder>(
    folders: F[],
    { onFailure, onProgress, quietUntil }: ScanOptions<F>,
  ): Promise<void> {
    const { store, run } = this;
    const tally: Tally = { spam: 0, ham: 0, relabelled: 0, read: 0, folders: 0 };
    for (const group of byOwner(folders).values()) {
      const now = Date.now();
      store.refresh();
      const owned = group.map((folder) => this.withRecord(folder, now, quietUntil));
      const changed: ChangedFolder[] = [];
      for (const folder of owned) {
        try {
          const stamp = await folder.stamp();
          if (stamp === folder.record.stamp && folder.record.hasKeywords)
            this.unchanged.set(folder.id, { time: now, stamp });
          else changed.push({ ...folder, newStamp: stamp, listing: await folder.list() });
          tally.folders++;
        } catch (error) {
          onFailure(folder, error);
        }
      }
      await scanChanges({ store, run, tally, onProgress, owned, now, departures: new Map() }, changed);
    }
    this.onScanned(tally);
  }

  private withRecord<F extends Folder>(folder: F, now: number, quietUntil = 0): F & KnownFolder {
    const id = shortHash(`${folder.owner}\n${folder.source}`);
    const record = folderRecord(this.store, id) ?? {
      owner: shortHash(folder.owner),
      stamp: '',
      lookedAt: 0,
      hasKeywords: true,
      isBehind: false,
      unfinished: [],
    };
    const unchanged = this.unchanged.get(id);
    const lastScan = unchanged?.stamp === record.stamp ? unchanged.time : record.lookedAt;
    const lookedAt = record.lookedAt && !record.isBehind ? Math.max(lastScan, quietUntil) : record.lookedAt;
    return { ...folder, id, record: { ...record, lookedAt, foundAt: now } };
  }

  /** Writes when the unchanged folders were checked, and drops what has been gone for long. */
  save(): void {
    const { store } = this;
    writeEach(store, [...this.unchanged], ([id, { time, stamp }]) => {
      const record = folderRecord(store, id);
      if (record?.stamp === stamp) setFolderRecord(store, id, { ...record, lookedAt: time, foundAt: time });
    });
    this.unchanged.clear();
    pruneFolders(store, Date.now());
  }
}
