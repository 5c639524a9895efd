export type Address = { host: string; port: number } | { path: string };

/** Reads `host:port`, `[v6]:port` or a socket path. Gives undefined for anything else. */
export function parseAddress(text: string): Address | undefined {
  const match = /^(?:\[([0-9a-f:.]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(text);
  if (match) {
    const port = Number(match[3]);
    return port >= 1 && port <= 65535 ? { host: match[1] ?? match[2], port } : undefined;
  }
  return /\/|\.sock(et)?$/.test(text) && !/^(unix|inet|local):|:\/\//.test(text) ? { path: text } : undefined;
}

export function formatAddress(address: Address): string {
  if ('path' in address) return address.path;
  return address.host.includes(':') ? `[${address.host}]:${address.port}` : `${address.host}:${address.port}`;
}
