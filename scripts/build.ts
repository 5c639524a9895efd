// Bundles src/ into dist/: the command, the programs of services and of jobs, and in dist/page/ the review page. A dev
// dependency that the source imports goes inside a bundle, and its licence into dist/licences.txt.
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import { saveBytecode } from './bytecode.ts';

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

/** Gives the folders of the packages that went into the bundles. */
async function bundle(outdir: string, options: BuildOptions): Promise<string[]> {
  const { metafile } = await build({
    ...options,
    outdir,
    entryNames: '[name]',
    bundle: true,
    metafile: true,
    logLevel: 'error',
  });
  return Object.keys(metafile.inputs).flatMap(
    (input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [],
  );
}

const DEPENDENCIES = Object.keys(manifestOf('.').dependencies);

// CommonJS, since Node starts it much sooner. A module's code still runs only when it is first imported.
const FOR_NODE: BuildOptions = {
  external: DEPENDENCIES,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'ownUrl' },
  legalComments: 'none',
  // Puts constants in place in the hot loops.
  minifySyntax: true,
};
const OWN_URL = `'use strict'; const ownUrl = require('node:url').pathToFileURL(__filename).href;`;
// To the shell, the second line is a command that does nothing. To Node, it opens a comment.
const LAUNCHER = `#!/bin/sh\n':' /*\n${readFileSync('src/cli/launcher.sh', 'utf8')}*/`;

rmSync('dist', { recursive: true, force: true });
const bundled = await Promise.all([
  bundle('dist', { ...FOR_NODE, entryPoints: ['src/cli/bogogate.ts'], banner: { js: LAUNCHER } }),
  bundle('dist', {
    ...FOR_NODE,
    entryPoints: ['src/cli/main.ts'],
    external: [...DEPENDENCIES, '*/charts.js'],
    minifyWhitespace: true,
    lineLimit: 120,
    banner: { js: `(function (require, __filename) { ${OWN_URL}` },
    footer: { js: '})' },
  }),
  // Apart from main.js, which every command reads, since ECharts would double it.
  bundle('dist', { ...FOR_NODE, entryPoints: ['src/lab/report/charts.ts'], minifyWhitespace: true }),
  bundle('dist', { ...FOR_NODE, entryPoints: ['src/**/*.worker.ts'], banner: { js: OWN_URL } }),
  bundle('dist/page', {
    entryPoints: ['main.tsx', 'style.css', 'index.html', 'icon.svg'].map((name) => `src/web/page/${name}`),
    loader: { '.html': 'copy', '.svg': 'copy' },
    format: 'esm',
    splitting: true,
    minify: true,
    target: ['chrome111', 'firefox115', 'safari16.4'],
  }),
]);
writeFileSync('dist/licences.txt', [...new Set(bundled.flat())].sort().map(licenceOf).join('\n\n'));
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
chmodSync('dist/bogogate.js', 0o755);
saveBytecode();
