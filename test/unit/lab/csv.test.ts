import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { alignedRows, readTable } from '../../../src/lab/evolve/csv.ts';
import { scratch } from '../../support/scratch.ts';

function read(content) {
  const file = join(scratch(), 'rows.csv');
  writeFileSync(file, content);
  return readTable(file);
}

const ROWS = [
  { features: [0.5, 3.756], label: 'spam' },
  { features: [0, 1028], label: 'ham' },
];

test.each([
  ['plain', '0.5,3.756,1\n0,1028,0\n'],
  ['with a byte-order mark, CRLF and quotes', '\ufeff"0.5","3.756","1"\r\n"0","1028","0"'],
  ['with semicolons and decimal commas', 'sep=;\n0,5;3,756;1\n0;1028;0\n'],
  ['as UTF-16 with tabs', Buffer.from('\ufeff0.5\t3.756\t1\r\n0\t1028\t0\r\n', 'utf16le')],
  [
    'with a title, names, and empty rows and columns',
    'My rows,,,\n\na,b,class,\n0.5, 3.756,spam,\n,,,\n0,1028,ham,\n',
  ],
  ['with units, mixed line ends and the label first', 'Label,a,b\n-,%,%\r\n1,0.5,3.756\n0,0,1028\r\n'],
  ['with numbered rows, as pandas writes', ',a,b,class\n0,5e-1,3.756,1.0\n1,0,1028,0.0\n'],
])('a file %s gives the same rows', (_, content) => {
  expect(read(content).rows).toEqual(ROWS);
});

test.each([
  ['1,2,1\n1,0\n', /line 2: 2 columns/],
  ['1,2,1\n1,,0\n', /line 2, column 2: "" is not/],
  ['1,2,1\n1,2,7\n', /line 2: the last column must be 1 for spam/],
  ['0.5,2,1\n1,"1,028",0\n', /line 2, column 2: "1,028"/],
  ['0,5;2;1\n1;1.028;0\n', /line 2, column 2: "1.028"/],
  ['', /no rows of numbers/],
])('%j is refused, with its place', (content, message) => {
  expect(() => read(content)).toThrow(message);
});

test('test columns are matched to training columns by name', () => {
  const train = read('a,b,spam\n1,2,1\n');
  expect(alignedRows(read('b,a,spam\n2,1,1\n'), train, 'test.csv')).toEqual(train.rows);
  expect(() => alignedRows(read('b,c,spam\n2,1,1\n'), train, 'test.csv')).toThrow(/lacks .* "a"/);
  expect(() => alignedRows(read('2,1\n'), train, 'test.csv')).toThrow(/1 features/);
});
