// Writes a report as one HTML file that has no script and fetches nothing. It may quote subjects and
// words from mail, so all text is escaped and only its owner may read the file.
import { writeFileSync } from 'node:fs';
import { escapeUTF8 } from 'entities/escape';
import { orExplain } from '../../errors.ts';
import { printableLines } from '../../printable.ts';
import { VERSION } from '../../version.ts';
// The .js ending tells the build to keep ECharts out of the command's bundle.
import { svgOf } from './charts.js';
import type { Block, Chart, Section } from './document.ts';

const STYLE = `
body { margin: 0; background: #f3f5f8; color: #1f2933; font: 15px/1.5 system-ui, sans-serif; }
header { background: #16324f; color: #fff; padding: 28px 0 24px; }
header > *, main { max-width: 1120px; margin: 0 auto; padding: 0 20px; }
header p { color: #b8c9dc; }
h1 { font-size: 26px; font-weight: 600; }
section { background: #fff; border: 1px solid #dde2e8; border-radius: 8px; margin: 20px 0; padding: 20px 24px; }
h2 { font-size: 19px; font-weight: 600; margin: 0 0 8px; }
section p { color: #46525e; max-width: 80ch; }
.table { overflow-x: auto; margin: 14px 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 14px; text-align: left; }
th { border-bottom: 2px solid #c9d1da; color: #46525e; font-size: 13px; vertical-align: bottom; }
tbody tr:nth-child(even) { background: #f6f8fa; }
.figure { text-align: right; }
td { white-space: nowrap; }
pre { background: #f6f8fa; border-radius: 6px; font-size: 13px; overflow-x: auto; padding: 14px 16px; }
.charts { display: grid; gap: 20px 28px; grid-template-columns: repeat(auto-fill, minmax(min(100%, 440px), 1fr)); margin: 18px 0; }
figure { margin: 0; break-inside: avoid; }
figcaption { font-size: 14px; font-weight: 600; margin-bottom: 6px; }
svg { height: auto; width: 100%; }`;

function element(name: string, text: string, attributes = ''): string {
  return `<${name}${attributes}>${escapeUTF8(printableLines(text))}</${name}>`;
}

function table([head, ...body]: string[][]): string {
  const isFigure = head.map((_, column) =>
    body.every((row) => /^([-<]? ?[\d.]|-?$)/.test(row[column] ?? '')),
  );
  const cells = (name: string, row: string[]): string =>
    row.map((cell, column) => element(name, cell, isFigure[column] ? ' class="figure"' : '')).join('');
  const rows = body.map((row) => `<tr>${cells('td', row)}</tr>`).join('\n');
  return `<div class="table"><table><thead><tr>${cells('th', head)}</tr></thead><tbody>${rows}</tbody></table></div>`;
}

function figure(chart: Chart): string {
  return `<figure>${element('figcaption', chart.title)}${svgOf(chart)}</figure>`;
}

function block(content: Block): string {
  if ('text' in content) return element('p', content.text);
  if ('code' in content) return element('pre', content.code);
  if ('table' in content) return table(content.table);
  return `<div class="charts">${content.charts.map(figure).join('\n')}</div>`;
}

function section({ title, blocks }: Section): string {
  return `<section>${element('h2', title)}\n${blocks.map(block).join('\n')}</section>`;
}

export function writePage(file: string, title: string, sections: Section[]): void {
  const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
${element('title', title)}
<style>${STYLE}</style>
<header>${element('h1', title)}${element('p', `bogogate ${VERSION}`)}</header>
<main>${sections.map(section).join('\n')}</main>
</html>
`;
  orExplain(`cannot write the report ${file}`, () => writeFileSync(file, page, { mode: 0o600 }));
}
