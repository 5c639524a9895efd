// Finds the configuration and the data folder: the flags first, then the installed daemon's, then the
// user's own.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { codeOf, reasonOf, UserError } from '../errors.ts';
import { checkSettings, parseSettings } from './parse.ts';
import type { Config, Settings } from './schema.ts';

const INSTALLED_CONFIG = '/etc/bogogate/bogogate.toml';
const INSTALLED_DATA = '/var/lib/bogogate';

export interface Places {
  data?: string;
  config?: string;
}

/** A path in the configuration is relative to that file's folder, so that it means the same wherever a command runs. */
export function pathInConfig(config: Pick<Config, 'file'>, path: string): string {
  return resolve(dirname(config.file ?? '.'), path.replace(/^~(?=\/|$)/, homedir()));
}

export function ownData(): string {
  return join(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'bogogate');
}

export function defaultData(): string {
  return existsSync(INSTALLED_DATA) ? INSTALLED_DATA : ownData();
}

/** The configuration is there, and this user may not read it. */
export class ClosedConfig extends UserError {}

async function readSettings(file: string | undefined): Promise<Settings> {
  if (!file) return checkSettings({}, 'the defaults');
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    const fault = `cannot read the configuration ${file}: ${reasonOf(error)}`;
    if (codeOf(error) !== 'EACCES') throw new UserError(fault);
    throw new ClosedConfig(
      `${fault}; run this under sudo, or work on a store of your own with --data ${ownData()}`,
    );
  }
  return parseSettings(bytes, file);
}

export async function readConfig(file: string | undefined, data: string | undefined): Promise<Config> {
  const settings = await readSettings(file);
  const named = settings.data && pathInConfig({ file }, settings.data);
  return { ...settings, file, data: data ?? named ?? defaultData() };
}

export async function loadConfig(places: Places): Promise<Config> {
  const data = places.data === undefined ? undefined : resolve(places.data);
  if (places.config !== undefined) return readConfig(resolve(places.config), data);
  if (!existsSync(INSTALLED_CONFIG)) return readConfig(undefined, data);
  if (data === undefined || data === INSTALLED_DATA) return readConfig(INSTALLED_CONFIG, data);

  // The installed settings apply only to the installed store. An experiment in another folder must not
  // use the daemon's ports, quarantine or cluster, or fail because it cannot read the daemon's file.
  const installed = await readConfig(INSTALLED_CONFIG, undefined).catch(() => undefined);
  return installed?.data === data ? installed : readConfig(undefined, data);
}
