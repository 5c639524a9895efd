import { once } from 'node:events';
import { lstatSync, unlinkSync } from 'node:fs';
import { connect, type Server } from 'node:net';
import { codeOf, reasonOf, UserError } from '../errors.ts';
import { type Address, formatAddress } from './address.ts';

const MENDS: Record<string, string> = {
  EADDRINUSE: 'another program listens there; stop it, or choose another address',
  EADDRNOTAVAIL: 'this machine does not have that address',
  EACCES:
    "not permitted; a port below 1024 needs CAP_NET_BIND_SERVICE, and a socket's folder must exist and be writable",
};

/** A killed daemon leaves its socket behind. One that answers belongs to someone else. */
async function removeDeadSocket(path: string): Promise<void> {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSocket()) return;
  const probe = connect(path);
  try {
    await once(probe, 'connect');
  } catch (error) {
    if (codeOf(error) === 'ECONNREFUSED') unlinkSync(path);
  } finally {
    probe.destroy();
  }
}

/** Starts `server` on `address`, or fails with a message that names `setting`. */
export async function listen(server: Server, address: Address, setting: string): Promise<void> {
  try {
    if ('path' in address) await removeDeadSocket(address.path);
    await once(server.listen({ ...address, backlog: 4096 }), 'listening');
  } catch (error) {
    const mend = MENDS[codeOf(error) ?? ''] ?? reasonOf(error);
    throw new UserError(`cannot listen on ${formatAddress(address)} (${setting}): ${mend}`);
  }
}
