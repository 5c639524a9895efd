import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const DOCS = readdirSync(join(ROOT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

/** A path in the checkout, alone or after `$PACKAGE/`. Those with a wildcard or a variable are skipped. */
const CITED_PATH =
  /(?<=^|[\s`"(]|\$PACKAGE\/)(?:src|test|bench|scripts|fixtures|config|systemd|docs|man|\.ci)\/[\w./-]*(?![\w./*$-])/gm;

const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');
const prose = (page: string) => read(page).replace(/^```.*?^```/gms, '');

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(page: string): string[] {
  return [...prose(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function relativeLinksOf(page: string): string[] {
  return [...prose(page).matchAll(/\]\(([^)\s]+)\)/g)]
    .map(([, link]) => link)
    .filter((link) => !/^\w+:/.test(link));
}

function resolves(page: string, link: string): boolean {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
}

describe.each(['README.md', 'CHANGELOG.md', ...DOCS])('%s', (page) => {
  test('links only to files and headings that exist', () => {
    expect(relativeLinksOf(page).filter((link) => !resolves(page, link))).toEqual([]);
  });

  test('cites only paths that exist', () => {
    const paths = (read(page).match(CITED_PATH) ?? []).map((path) => path.replace(/\.$/, ''));
    expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
  });
});

test('the README links to every page', () => {
  expect(relativeLinksOf('README.md')).toEqual(expect.arrayContaining(DOCS));
});
