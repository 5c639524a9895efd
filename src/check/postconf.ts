// Postfix's live settings, as its own tools report them, and the commands that would change them.
// Nothing is changed here. Where postconf is missing or fails, reading throws a UserError.
import { type SpawnSyncReturns, spawnSync } from 'node:child_process';
import { delimiter, resolve } from 'node:path';
import { codeOf, UserError } from '../errors.ts';
import { shellWord } from '../shell-word.ts';

/** One entry of master.cf. */
export interface MasterService {
  /** As postconf names it, such as `smtp/inet`. */
  id: string;
  name: string;
  type: string;
  program: string;
  chrooted: boolean;
  /** Its `-o` options, expanded. */
  overrides: Map<string, string>;
}

/** Most systems keep Postfix's tools where a plain user's PATH does not look. */
const PATH = [process.env.PATH, '/usr/sbin', '/usr/local/sbin'].join(delimiter);

/** The items of a Postfix list. One in braces may hold separators, and keeps its braces. */
export function itemsOf(list: string): string[] {
  return list.match(/(?:[^\s,{}]|\{(?:[^{}]|\{[^{}]*\})*\})+/g) ?? [];
}

/** The value with commas for white space, which `postconf -P` does not take. */
export function packed(value: string): string {
  return value.replace(/(?<=[{=])\s+|\s+(?=[}=])/g, '').replace(/[\s,]+/g, ',');
}

export class Postconf {
  readonly services: MasterService[];
  readonly #folderOption: string[];
  readonly #main: Map<string, string>;
  /** Remembered, since postmap sleeps for a second when it fails. */
  readonly #unreadable = new Set<string>();

  /** `folder` holds main.cf and master.cf. Without it, Postfix knows where they are. */
  constructor(folder?: string) {
    this.#folderOption = folder === undefined ? [] : ['-c', resolve(folder)];
    this.#main = new Map(this.#read('-x'));
    const entries = this.#read('-F');
    const fields = new Map(entries);
    const overrides = this.#read('-Px');
    // A service that master.cf names twice is listed twice.
    const ids = entries.filter(([key]) => key.endsWith('/command')).map(([key]) => key.slice(0, -8));
    this.services = ids.map((id) => {
      const chroot = fields.get(`${id}/chroot`);
      const own = overrides.filter(([key]) => key.startsWith(`${id}/`));
      return {
        id,
        name: fields.get(`${id}/service`) ?? '',
        type: fields.get(`${id}/type`) ?? '',
        program: fields.get(`${id}/command`)?.split(' ')[0] ?? '',
        // The column's default was "y" until compatibility level 1.
        chrooted: chroot === 'y' || (chroot === '-' && this.value('compatibility_level') === '0'),
        overrides: new Map(own.map(([key, value]) => [key.slice(id.length + 1), value])),
      };
    });
  }

  /** A parameter as that service sees it, or as main.cf has it. */
  value(name: string, service?: MasterService): string {
    return service?.overrides.get(name) ?? this.#main.get(name) ?? '';
  }

  list(name: string, service?: MasterService): string[] {
    return itemsOf(this.value(name, service));
  }

  named(name: string, type: string): MasterService | undefined {
    return this.services.find((service) => service.name === name && service.type === type);
  }

  /** What a table holds for a key: '' for nothing, and undefined where the table cannot be read. */
  lookUp(table: string, key: string): string | undefined {
    if (this.#unreadable.has(table)) return undefined;
    const { stdout, stderr, error } = this.#run('postmap', ['-q', key, table]);
    if (!error && !/fatal:|error:/.test(stderr)) return stdout.trim();
    this.#unreadable.add(table);
    return undefined;
  }

  /** A postconf command line, for this Postfix. */
  command(...words: string[]): string {
    return ['postconf', ...this.#folderOption, ...words].map(shellWord).join(' ');
  }

  /** The command that sets a parameter for one service. */
  setting(service: MasterService, name: string, value: string): string {
    return this.command('-P', `${service.id}/${name}=${packed(value)}`);
  }

  #run(tool: string, words: string[]): SpawnSyncReturns<string> {
    const env = { ...process.env, PATH };
    return spawnSync(tool, [...this.#folderOption, ...words], { encoding: 'utf8', env });
  }

  #read(option: string): [name: string, value: string][] {
    const { stdout, stderr, status, error } = this.#run('postconf', [option]);
    if (codeOf(error) === 'ENOENT') {
      throw new UserError('cannot find postconf: run this on the machine where Postfix is installed');
    }
    if (status !== 0) {
      throw new UserError(
        `cannot read Postfix's settings: ${error?.message ?? stderr.trim()}\n` +
          'Name the folder that holds main.cf and master.cf with --postfix.',
      );
    }
    return [...stdout.matchAll(/^(\S+) = ?(.*)$/gm)].map(([, name, value]) => [name, value]);
  }
}
