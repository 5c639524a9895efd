// Held mail: a Maildir that any mail reader can open, with each message's envelope in `envelopes/`.
// A message is held once both files are on disk; an envelope without a message is removed by `sweep`.
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { open, opendir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pathInConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { codeOf, UserError } from '../errors.ts';
import { printable } from '../printable.ts';
import type { Band } from '../scoring/scorer.ts';
import { keepOwner, makePrivateFolder, PRIVATE_FILE } from '../store/private-files.ts';
import type { Waiting } from '../store/tables.ts';
import { SECOND } from '../time.ts';

/** What an envelope file holds. */
export interface HeldRecord extends Waiting {
  band: Band;
  fingerprint: string;
  envelope: Waiting['envelope'] & { parameters?: string[] };
}

export type Held = HeldRecord & { id: string; file: string };

/** Mail readers move a file from `new` to `cur`, and add flags after this part of its name. */
const MESSAGE_NAME = /^\d+\.R([0-9a-f]{12})\.bogogate/;
const ID = /^[0-9a-f]{12}$/;

function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}

async function sync(path: string): Promise<void> {
  const handle = await open(path, 'r');
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}

export class Quarantine {
  readonly folder: string;

  constructor(config: Config) {
    const { directory } = config.quarantine;
    this.folder = directory ? pathInConfig(config, directory) : join(config.data, 'quarantine');
  }

  create(): void {
    makePrivateFolder(this.folder);
    for (const name of ['tmp', 'new', 'cur', 'envelopes']) makePrivateFolder(join(this.folder, name));
  }

  private get messageFolders(): string[] {
    return [join(this.folder, 'new'), join(this.folder, 'cur')];
  }

  private envelopeFile(id: string): string {
    return join(this.folder, 'envelopes', `${id}.json`);
  }

  private newFile(id: string, { time }: HeldRecord): string {
    return join(this.folder, 'new', `${Math.floor(time / SECOND)}.R${id}.bogogate`);
  }

  /** Maildir's way to write: whole and synced in `tmp`, then renamed. */
  private async place(target: string, content: string | Iterable<Buffer>): Promise<void> {
    const draft = join(this.folder, 'tmp', randomBytes(12).toString('hex'));
    try {
      await writeFile(draft, content, { mode: PRIVATE_FILE, flag: 'wx' });
      keepOwner(draft);
      await sync(draft);
      await rename(draft, target);
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    }
    await sync(dirname(target));
  }

  /** Resolves with the message's id once it is on disk. */
  async hold(message: Iterable<Buffer>, record: HeldRecord): Promise<string> {
    this.create();
    const id = randomBytes(6).toString('hex');
    await this.place(this.envelopeFile(id), JSON.stringify(record));
    try {
      await this.place(this.newFile(id, record), message);
    } catch (error) {
      await rm(this.envelopeFile(id), { force: true });
      throw error;
    }
    return id;
  }

  /** The file of each held message, by id. It opens none. */
  messageFiles(): Map<string, string> {
    const files = new Map<string, string>();
    for (const folder of this.messageFolders) {
      for (const name of namesIn(folder)) {
        const id = MESSAGE_NAME.exec(name)?.[1];
        if (id) files.set(id, join(folder, name));
      }
    }
    return files;
  }

  /** Gives undefined where the envelope is missing or damaged: one bad file must not hide the rest. */
  private recordOf(id: string): HeldRecord | undefined {
    try {
      return JSON.parse(readFileSync(this.envelopeFile(id), 'utf8'));
    } catch (error) {
      if (error instanceof SyntaxError || codeOf(error) === 'ENOENT') return undefined;
      throw error;
    }
  }

  /** For an entry of `messageFiles`. */
  read(id: string, file: string): Held | undefined {
    const record = this.recordOf(id);
    return record && { id, ...record, file };
  }

  /** Counts in small steps, so that a large quarantine does not block the thread that serves mail. */
  async count(): Promise<number> {
    let count = 0;
    for (const folder of this.messageFolders.filter(existsSync)) {
      for await (const { name } of await opendir(folder, { bufferSize: 256 }))
        if (MESSAGE_NAME.test(name)) count++;
    }
    return count;
  }

  /** Oldest first. */
  list(): Held[] {
    return [...this.messageFiles()]
      .flatMap(([id, file]) => this.read(id, file) ?? [])
      .sort((a, b) => a.time - b.time);
  }

  /** Those of these messages that are held. The Maildir is listed only if a mail reader has moved one, and then once. */
  find(ids: string[]): Held[] {
    let files: Map<string, string> | undefined;
    return ids.flatMap((id) => {
      const record = ID.test(id) && this.recordOf(id);
      if (!record) return [];
      const placed = this.newFile(id, record);
      if (existsSync(placed)) return { id, ...record, file: placed };
      files ??= this.messageFiles();
      const file = files.get(id);
      return file ? { id, ...record, file } : [];
    });
  }

  get(id: string): Held {
    const [held] = this.find([id]);
    if (held) return held;
    const file = ID.test(id) && existsSync(this.envelopeFile(id)) && this.messageFiles().get(id);
    if (!file) throw new UserError(`no message ${printable(id)} is held; see \`bogogate quarantine list\``);
    throw new UserError(`${this.envelopeFile(id)} is damaged; the message itself is ${file}`);
  }

  /** Goes on holding a message for these recipients alone. */
  async keepFor({ id, file: _, ...record }: Held, to: string[]): Promise<void> {
    const file = this.envelopeFile(id);
    const content = JSON.stringify({ ...record, envelope: { ...record.envelope, to } });
    try {
      await this.place(file, content);
    } catch {
      // The disk may be full. Overwrite the old envelope, which is longer, or some would get the message twice.
      const padded = Buffer.alloc(statSync(file).size, ' ');
      padded.write(content);
      await writeFile(file, padded, { flag: 'r+' });
      await sync(file);
    }
  }

  remove({ id, file }: Held): void {
    // The envelope first: without it the message can never be released again, wherever a reader moved it.
    rmSync(this.envelopeFile(id), { force: true });
    rmSync(existsSync(file) ? file : (this.messageFiles().get(id) ?? file), { force: true });
  }

  /** Removes mail that was held before `time`, and gives how much. */
  expire(time: number): number {
    const due = this.list().filter((held) => held.time < time);
    for (const held of due) this.remove(held);
    return due.length;
  }

  /** Removes a killed daemon's drafts, and envelopes whose message is gone, if they are older than `time`. */
  sweep(time: number): void {
    // Listed twice, since one listing can miss a file that a reader renames meanwhile.
    const ids = new Set([...this.messageFiles().keys(), ...this.messageFiles().keys()]);
    const orphans = [
      ...namesIn(join(this.folder, 'tmp')).map((name) => join(this.folder, 'tmp', name)),
      ...namesIn(join(this.folder, 'envelopes'))
        .filter((name) => !ids.has(name.split('.')[0]))
        .map((name) => join(this.folder, 'envelopes', name)),
    ];
    for (const file of orphans) {
      if ((statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? time) < time) rmSync(file, { force: true });
    }
  }
}
