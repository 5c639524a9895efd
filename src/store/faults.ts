// The errors for a store that cannot be used. Each says how to fix it.
import { UserError } from '../errors.ts';

export class DamagedStore extends UserError {
  /** What is wrong, without the file's name or the fix, such as "is truncated". */
  readonly damage: string;

  constructor(file: string, damage: string) {
    super(
      `${file} ${damage}; bring back a backup with \`bogogate restore FILE\`, or move it away to start afresh`,
    );
    this.damage = damage;
  }
}

/** The file that this process has open is not the store any more. Opening it again fixes that. */
export class ReplacedStore extends UserError {
  constructor(file: string) {
    super(`${file} was moved or replaced while in use; try again`);
  }
}

export class MissingStore extends UserError {
  constructor(folder: string) {
    super(
      `there is no store in ${folder}; give its folder with --data, or make one with \`bogogate train\` or \`bogogate restore FILE\``,
    );
  }
}
