import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SCORERS } from '../../../src/config/sections/scoring.ts';
import { lineChart } from '../../../src/lab/report/document.ts';
import { writePage } from '../../../src/lab/report/html.ts';
import { bogogate } from '../../support/bogogate.ts';
import { clearFolder, run } from '../../support/mail.ts';
import { scratch } from '../../support/scratch.ts';
import { blurredPaths } from './blurred-mail.ts';

test('text stays text wherever it stands, and the page is private and needs nothing else', () => {
  const text = '</pre></svg><script>alert(1)</script><img src="x">';
  const chart = lineChart(text, { name: text }, { name: text }, [{ name: text, points: [[1, 2]] }]);
  const file = join(scratch(), 'report.html');
  writePage(file, text, [
    { title: text, blocks: [{ text }, { code: text }, { table: [[text], [text]] }, { charts: [chart] }] },
  ]);
  const page = readFileSync(file, 'utf8');
  expect(page).toContain('&lt;script&gt;');
  expect(page).not.toMatch(/<(script|img|link|iframe)/);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("eval's page shows every scorer side by side, and leaves its JSON alone", async () => {
  const file = join(scratch(), 'eval.html');
  const paths = ['--spam', clearFolder('spam', 60), '--ham', clearFolder('ham', 60)];
  expect((await run(scratch(), 'eval', ...paths, '--json', '--html', file)).json()).toHaveLength(1);
  const page = readFileSync(file, 'utf8');
  const charts = [...page.matchAll(/<figcaption>(.*?)<\/figcaption><svg/g)].map(([, title]) => title);
  expect(charts).toEqual(['ROC curves: lower is better', ...SCORERS.map((name) => `Scores of ${name}`)]);
  expect(page.replace(/<[^>]*>|\s/g, '')).toContain('scorercaughthamasSpamUnsure1-AUC');
  expect(page).not.toContain('NaN');
});

test('eval gives the four populations and the histograms of a central-limit scorer', async () => {
  const { stdout } = await run(scratch(), 'eval', ...blurredPaths(60), '--scorer', 'central-limit-3');
  const means = [...stdout.matchAll(/^(?:ham|spam) +\w+: ln.*? 40 +(\S+)/gm)].map(([, mean]) => Number(mean));
  const [hamAsHam, spamAsHam, hamAsSpam, spamAsSpam] = means;
  expect(hamAsHam).toBeGreaterThan(spamAsHam);
  expect(spamAsSpam).toBeGreaterThan(hamAsSpam);
  expect(stdout.match(/^ +(0|25|50|75) +\d+( \*+)?$/gm)).toHaveLength(8);
});

test('a report that cannot be written is an error, and changes nothing', async () => {
  const [data, file] = [scratch(), join(scratch(), 'absent', 'tune.html')];
  const result = await bogogate(['--data', data, 'tune', ...blurredPaths(25), '--html', file, '--apply']);
  expect(result.stderr).toContain(`cannot write the report ${file}`);
  expect((await bogogate(['--data', data, 'rollback'])).stderr).toContain('nothing to roll back');
});
