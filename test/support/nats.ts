// Real nats-server processes with JetStream, on loopback. The benchmark uses this too, so it needs no test runner.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

function natsNode(folder, port, lines) {
  const store = join(folder, 'store');
  const file = join(folder, 'nats.conf');
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    file,
    [`listen: "127.0.0.1:${port}"`, `jetstream { store_dir: "${store}" }`, ...lines].join('\n'),
  );
  let child = null;

  return {
    port,
    store,
    url: `nats://127.0.0.1:${port}`,
    async start() {
      child = spawn('nats-server', ['-c', file], { stdio: ['ignore', 'ignore', 'pipe'] });
      const orphaned = () => child.kill('SIGKILL');
      process.on('exit', orphaned);
      child.on('exit', () => process.off('exit', orphaned));
      const log = [];
      await new Promise((resolve, reject) => {
        createInterface({ input: child.stderr }).on('line', (line) => {
          log.push(line);
          if (line.includes('Server is ready')) resolve();
        });
        child
          .on('error', reject)
          .on('close', () => reject(new Error(`nats-server ended: ${log.join('\n')}`)));
      });
    },
    async stop(signal = 'SIGKILL') {
      if (!child || child.exitCode !== null || child.signalCode) return;
      child.kill(signal);
      await once(child, 'exit');
    },
  };
}

/** One server or a cluster of them, not yet started. Node `n` is named `nN`. `settings` go into each one's file. */
export async function natsServers(folder, freePort, { size = 1, settings = '' } = {}) {
  const ports = new Set();
  while (ports.size < 2 * size) ports.add(await freePort());
  const [clients, routes] = [[...ports].slice(0, size), [...ports].slice(size)];
  const peers = routes.map((port) => `"nats://127.0.0.1:${port}"`).join(', ');
  const nodes = clients.map((port, n) => {
    const cluster = `cluster { name: test, listen: "127.0.0.1:${routes[n]}", routes: [${peers}] }`;
    return natsNode(join(folder, `n${n}`), port, [`server_name: n${n}`, size > 1 ? cluster : '', settings]);
  });
  return {
    nodes,
    url: nodes.map((node) => node.url).join(','),
    start: () => Promise.all(nodes.map((node) => node.start())),
    stop: (signal) => Promise.all(nodes.map((node) => node.stop(signal))),
  };
}
