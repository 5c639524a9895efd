// Releases held mail, one message at a time, and says how it went.

import { counted } from '../../counted.ts';
import type { Release } from '../../quarantine/release.ts';
import { call } from './client.ts';
import type { Shell } from './shell.tsx';

/** Stops at the first message that is refused, and throws with the next hop's reply. */
export async function releaseAll(ids: string[], shell: Shell): Promise<void> {
  const reached = new Set<string>();
  let error = '';
  for (const id of ids) {
    const { accepted, refused, unlabelled } = await call<Release>(`held/${id}/release`, {});
    if (unlabelled) error = ` The ham label was not stored: ${unlabelled}`;
    for (const recipient of accepted) reached.add(recipient);
    if (refused.length === 0) continue;
    const [{ recipient, reply }] = refused;
    throw new Error(`Still held for ${recipient}: ${reply}. Mail is released through quarantine.release.`);
  }
  const whom = reached.size === 1 ? [...reached][0] : counted(reached.size, 'recipient');
  shell.say({
    text: `Released ${counted(ids.length, 'message')} to ${whom}.${error}`,
    isError: error !== '',
  });
}
