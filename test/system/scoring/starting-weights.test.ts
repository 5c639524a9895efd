import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { presentDayFolder } from '../../../bench/accuracy/corpora.ts';
import SHIPPED from '../../../src/traits/starting-weights.json' with { type: 'json' };
import { TRAITS } from '../../../src/traits/traits.ts';
import { describeWithData } from '../../support/needs.ts';
import { scratch } from '../../support/scratch.ts';

const ROOT = join(import.meta.dirname, '../../..');

test('the starting weights have every trait, and none points against its sign', () => {
  expect(Object.keys(SHIPPED)).toEqual(TRAITS.map(({ name }) => name));
  expect(
    TRAITS.filter(({ name, sign }) => (sign === 'spam' ? SHIPPED[name] < 0 : SHIPPED[name] > 0)),
  ).toEqual([]);
});

describeWithData('npm run starting-weights', (data) => {
  test('makes the shipped weights from household and campaigns', () => {
    // The script writes into its checkout, so it runs in a copy.
    const copy = scratch();
    for (const name of ['package.json', 'scripts', 'src'])
      cpSync(join(ROOT, name), join(copy, name), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
    const made = join(copy, 'src/traits/starting-weights.json');
    rmSync(made);
    const folders = ['household', 'campaigns'].map((name) => presentDayFolder(name, data, copy));
    execFileSync('npm', ['run', 'starting-weights', '--', ...folders], { cwd: copy });
    expect(JSON.parse(readFileSync(made, 'utf8'))).toEqual(SHIPPED);
  });
});
