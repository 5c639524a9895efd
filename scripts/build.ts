// Bundles src/ into dist/. Commands load on demand, so each becomes a chunk of its own, and every
// `*.worker.ts` becomes `dist/*.worker.js`, beside the chunk that starts it. The review page goes to
// dist/page/. A dev dependency that the source imports goes inside a bundle, and its licence beside that.
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';

function manifestOf(folder: string): { name: string; version: string; dependencies: object } {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
}

function licenceOf(folder: string): string {
  const { name, version } = manifestOf(folder);
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)(\.\w+)?$/i.test(file));
  if (files.length === 0) throw new Error(`${name} has no licence file, so it cannot be bundled`);
  return [`${name} ${version}`, ...files.map((file) => readFileSync(join(folder, file), 'utf8'))].join(
    '\n\n',
  );
}

async function bundle(outdir: string, options: BuildOptions): Promise<void> {
  const { metafile } = await build({
    ...options,
    outdir,
    entryNames: '[name]',
    bundle: true,
    splitting: true,
    metafile: true,
    format: 'esm',
    logLevel: 'error',
  });
  const packages = Object.keys(metafile.inputs).flatMap(
    (input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [],
  );
  writeFileSync(join(outdir, 'licences.txt'), [...new Set(packages)].sort().map(licenceOf).join('\n\n'));
}

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  bundle('dist', {
    entryPoints: ['src/cli/bogogate.ts', 'src/**/*.worker.ts'],
    external: Object.keys(manifestOf('.').dependencies),
    platform: 'node',
    target: 'node20',
  }),
  bundle('dist/page', {
    entryPoints: ['main.tsx', 'style.css', 'index.html', 'icon.svg'].map((name) => `src/review/page/${name}`),
    loader: { '.html': 'copy', '.svg': 'copy' },
    minify: true,
    target: ['chrome111', 'firefox115', 'safari16.4'],
  }),
]);
chmodSync('dist/bogogate.js', 0o755);
