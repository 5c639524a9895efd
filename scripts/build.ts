// Bundles src/ into dist/. Commands load on demand, so each becomes a chunk of its own, and every
// `*.worker.ts` becomes `dist/*.worker.js`, beside the chunk that starts it.
import { chmodSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: ['src/cli/bogogate.ts', 'src/**/*.worker.ts'],
  entryNames: '[name]',
  outdir: 'dist',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20',
  logLevel: 'error',
});
chmodSync('dist/bogogate.js', 0o755);
