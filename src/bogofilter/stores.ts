// Which store `bogogate bogofilter` works on. Any user of the host may run it, not only the daemon's owner.
import { constants } from 'node:fs';
import { ClosedConfig, defaultData, loadConfig, ownData, type Places, readConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { UserError } from '../errors.ts';
import { limitOn } from '../limits.ts';
import { sizeOf } from '../store/environment.ts';
import { accessError } from '../store/private-files.ts';
import { openExistingStore, openStore, readStoreFile, type Store, storeFile } from '../store/store.ts';
import type { Request } from './flags.ts';

/** Without --data or --config, a user who may read the installed daemon's store gets that, and others their own. */
export async function configFor(places: Places): Promise<Config> {
  if (places.data !== undefined || places.config !== undefined) return loadConfig(places);
  const config = await loadConfig(places).catch((error) => {
    // A user who may write to the daemon's store needs its configuration too, since that says what expires.
    if (!(error instanceof ClosedConfig) || !accessError(storeFile(defaultData()), constants.W_OK))
      throw error;
    return readConfig(undefined, undefined);
  });
  const mayMake = [undefined, 'ENOENT'].includes(accessError(config.data, constants.W_OK));
  const isClosed = accessError(storeFile(config.data), constants.R_OK) && !mayMake;
  return isClosed ? readConfig(undefined, ownData()) : config;
}

/** As for bogofilter, a missing wordlist is an error: it is most often a mistyped -d. */
export function storeToScore(folder: string): Store {
  const store = readStoreFile(storeFile(folder));
  if (store) return store;
  throw new UserError(
    `there is no store in ${folder}; train one with -s and -n, or import bogofilter's wordlist with \`bogoutil -d wordlist.db | bogogate import --data ${folder} -\``,
  );
}

export function storeToTrain(folder: string, { update, registration }: Request): Store {
  const file = storeFile(folder);
  const limit = limitOn('file size');
  if (limit < Infinity && sizeOf(file) >= limit) {
    throw new UserError(
      `cannot train, since ${file} has outgrown this process's file size limit of ${limit} bytes; raise Postfix's mailbox_size_limit, or \`ulimit -f\``,
    );
  }
  // -S and -N alone have nothing to take back from a new store.
  return update || registration?.label ? openStore(folder) : openExistingStore(folder);
}
