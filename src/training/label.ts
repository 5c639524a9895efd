// Records what a person says that messages are.
import { userInfo } from 'node:os';
import type { Label, Reading } from '../message/example.ts';
import { type Amended, amend } from '../store/amend.ts';
import { type Maker, withLabel } from '../store/entry.ts';
import type { Store } from '../store/store.ts';

/** The source of labels that `bogofilter -u` takes from verdicts. They train the model, but fix no verdict. */
export const AUTOMATIC = 'automatic';
/** The source of labels that a person gave on checking one that looked wrong. */
export const CHECKED = 'suspects';

/** The person who runs this command, also under sudo. */
export function currentUser(): string {
  try {
    return process.env.SUDO_USER || userInfo().username;
  } catch {
    // A container may run under an id that has no name.
    return String(process.getuid?.());
  }
}

/** Who decides through a command: the user that it names, or else whoever runs it, as the postmaster. */
export function deciderFor(named: string | undefined): Pick<Maker, 'user' | 'forUser'> {
  return named === undefined ? { user: currentUser() } : { user: named, forUser: true };
}

export function labelMessages(store: Store, readings: Reading[], label: Label, maker: Maker): Amended[] {
  const event = { ...maker, label, time: Date.now() };
  return amend(
    store,
    readings.map((reading) => ({ ...reading, change: (entry) => withLabel(entry, event) })),
  );
}
