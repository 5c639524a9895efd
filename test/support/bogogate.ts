// Runs the built command, as a user would.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { stringify } from 'smol-toml';
import { afterAll, vi } from 'vitest';
import { scratch } from './scratch.ts';

export const BIN = fileURLToPath(new URL('../../dist/bogogate.js', import.meta.url));

const running = new Set();
afterAll(() => Promise.all([...running].map((daemon) => daemon.stop('SIGKILL'))));

/** Runs a command to its end. `bytes` is the raw standard output, and `json()` its JSON lines. */
export async function bogogate(args, { input = '', env = {} } = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { env: { ...process.env, ...env } });
  child.stdin.on('error', () => {}).end(input);
  const [out, err, [code]] = await Promise.all([
    child.stdout.toArray(),
    child.stderr.toArray(),
    once(child, 'close'),
  ]);
  const bytes = Buffer.concat(out);
  const stdout = bytes.toString();
  const json = () =>
    stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return { code, bytes, stdout, stderr: Buffer.concat(err).toString(), json };
}

/** Writes settings, given as an object, to a TOML file, and gives its path. */
export function configFile(settings, path = join(scratch(), 'bogogate.toml')) {
  writeFileSync(path, stringify(settings));
  return path;
}

/** Starts `serve` and waits until it is ready. `log` grows with its parsed log lines. */
export async function serve(args, { data = scratch(), config, env = {} } = {}) {
  const options = ['--data', data, ...(config ? ['--config', configFile(config)] : [])];
  const child = spawn(process.execPath, [BIN, 'serve', ...options, ...args], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const closed = once(child, 'close');
  const stderr = child.stderr.toArray();
  const log = [];
  const daemon = {
    data,
    log,
    child,
    /** The first log line that passes the test, once it is there. */
    logged: (wanted) => vi.waitUntil(() => log.find(wanted), { timeout: 30_000, interval: 10 }),
    async stop(signal = 'SIGTERM') {
      running.delete(daemon);
      child.kill(signal);
      return (await closed)[0];
    },
  };
  running.add(daemon);
  await new Promise((resolve, reject) => {
    createInterface({ input: child.stdout }).on('line', (line) => {
      log.push(JSON.parse(line));
      if (log.at(-1).msg === 'ready') resolve();
    });
    closed.then(async () => reject(new Error(`serve ended: ${Buffer.concat(await stderr)}`)));
  });
  return daemon;
}
