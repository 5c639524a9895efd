// The rules of docs/design.md about what may use what.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const SRC = fileURLToPath(new URL('../../src', import.meta.url));
const sources = new Map(
  readdirSync(SRC, { recursive: true })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => [file, readFileSync(join(SRC, file), 'utf8')]),
);

const filesWith = (pattern) => [...sources].filter(([, text]) => pattern.test(text)).map(([file]) => file);

/** What a file loads as soon as it is loaded itself. */
function importsOf(file) {
  return [...sources.get(file).matchAll(/^import (?!type )[^;]*?'([^']+)';/gm)].map(([, name]) =>
    name.startsWith('.') ? join(dirname(file), name) : name,
  );
}

function loadedWith(file) {
  const loaded = new Set([file]);
  for (const each of loaded) if (sources.has(each)) for (const name of importsOf(each)) loaded.add(name);
  return [...loaded];
}

test('only the store touches its tables', () => {
  const users = filesWith(/\.tables\b|store\.root\b|\{ tables \}/);
  expect(users).toContain('store/ledger.ts');
  expect(users.filter((file) => !file.startsWith('store/'))).toEqual([]);
});

test('the core uses no disk, socket or store', () => {
  const core = [...sources.keys()].filter((file) => /^(message|tokens|traits|scoring)\//.test(file));
  const loaded = core.flatMap(loadedWith);
  expect(loaded).toContain('tokens/hash.ts');
  expect(loaded.filter((name) => /^(store\/|lmdb|node:(fs|net|dns|http|child_process))/.test(name))).toEqual(
    [],
  );
});

test('only a host in a cluster loads cluster code', () => {
  const isCluster = (name) => /^(cluster\/|quarantine\/remote\/|@nats-io)/.test(name);
  expect(loadedWith('cluster/service.ts').filter(isCluster)).toContain('@nats-io/jetstream');
  const others = [...sources.keys()].filter((file) => !isCluster(file));
  expect(others.filter((file) => importsOf(file).some(isCluster))).toEqual([]);
});

test('threads and processes start in one place for services, and one each for jobs', () => {
  expect(filesWith(/new Worker\(|(new|extends) Piscina|\.worker\.js/).sort()).toEqual([
    'daemon/service-thread.ts',
    'jobs/pool.ts',
    'jobs/process.ts',
  ]);
});
