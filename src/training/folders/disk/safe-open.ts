// The timer may read any file, and users own the paths that it reads. This keeps their links, FIFOs and
// devices from leading it elsewhere. A refusal is a UserError.
import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  openSync,
  readlinkSync,
  realpathSync,
  type Stats,
} from 'node:fs';
import { dirname, isAbsolute, join, sep } from 'node:path';
import { UserError } from '../../../errors.ts';

/** As many as Linux follows. */
const MAX_LINKS = 40;
const OPEN_FILES = '/proc/self/fd';
const hasProc = existsSync(OPEN_FILES);

/**
 * The real path of an absolute one. Links are followed if root or we made them, or if whoever made them
 * owns what they lead to.
 */
export function trustedPath(path: string): string {
  if (realpathSync.native(path) === path) return path;
  const makers: number[] = [];
  const steps = path.split(sep);
  let at: string = sep;
  for (let step = steps.shift(); step !== undefined; step = steps.shift()) {
    at = join(at, step);
    const stats = lstatSync(at);
    if (!stats.isSymbolicLink()) continue;
    if (makers.push(stats.uid) > MAX_LINKS) throw new UserError('its symbolic links have no end');
    const target = readlinkSync(at);
    steps.unshift(...target.split(sep));
    at = isAbsolute(target) ? sep : dirname(at);
  }
  const trusted = [0, process.geteuid?.(), lstatSync(at).uid];
  if (makers.every((maker) => trusted.includes(maker))) return at;
  throw new UserError("a user's symbolic link leads to what is not that user's");
}

export interface OpenFile {
  /** A path that names this very file, whatever is renamed meanwhile. */
  path: string;
  stats: Stats;
  close(): void;
}

/** Opens a regular file by its real path, and refuses if any part of that has become a link. */
export function openRegular(real: string): OpenFile {
  // Without O_NONBLOCK, opening a FIFO waits for a writer.
  const descriptor = openSync(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new UserError('it is not a regular file');
    const opened = hasProc ? readlinkSync(`${OPEN_FILES}/${descriptor}`) : realpathSync.native(real);
    if (opened !== real) throw Object.assign(new Error('it was moved'), { code: 'ENOENT' });
    return { path: `/dev/fd/${descriptor}`, stats, close: () => closeSync(descriptor) };
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
}
