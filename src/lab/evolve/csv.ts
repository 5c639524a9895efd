// Reads fitness cases from a CSV file in Spambase's layout: numeric features, then 1 for spam or 0 for
// ham. A row of names may come first. A cell that is no number is an error that names its place.
import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import Papa from 'papaparse';
import { orExplain, UserError } from '../../errors.ts';
import type { Row } from '../../scoring/evolved/cases.ts';
import { featureNames } from '../../scoring/evolved/features.ts';

/** A file of Spambase's width without names gets Spambase's. */
const SPAMBASE_NAMES = featureNames(
  `make address all 3d our over remove internet order mail receive will people report addresses free business
  email you credit your font 000 money hp hpl george 650 lab labs telnet 857 data 415 85 technology 1999 parts
  pm direct cs meeting original project re edu table conference`.split(/\s+/),
);
const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
/** 1,028 may be a thousand or one; 0,028 and 1,03 and 1028,5 can only be decimals. */
const MAYBE_THOUSANDS = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
/** A column of such a name holds the label, wherever it stands. */
const LABEL_NAME = /^((is_?)?spam|class|label)$/i;
const LABELS = new Map<string, Row['label']>([
  ['1', 'spam'],
  ['spam', 'spam'],
  ['true', 'spam'],
  ['0', 'ham'],
  ['ham', 'ham'],
  ['nonspam', 'ham'],
  ['false', 'ham'],
]);

export interface Table {
  /** The features' names, and whether the file gave them. */
  names: string[];
  isNamed: boolean;
  rows: Row[];
}

interface Line {
  number: number;
  cells: string[];
}

/** Without empty rows, and without the empty columns that spreadsheets leave at the sides. */
function linesOf(file: string): Line[] {
  const decoded = orExplain(`cannot read ${file}`, () => legacyHookDecode(readFileSync(file), 'utf-8'));
  const text = decoded.replace(/\r\n?/g, '\n');
  const { delimiter } = Papa.parse(text.slice(-20_000), { skipEmptyLines: 'greedy' }).meta;
  const lines = Papa.parse<string[]>(text, { delimiter })
    .data.map((cells, at) => ({ number: at + 1, cells: cells.map((cell) => cell.trim()) }))
    .filter(({ cells }) => cells.some(Boolean));
  const used = new Set<number>();
  for (const { cells } of lines) for (const [column, cell] of cells.entries()) if (cell) used.add(column);
  return lines.map(({ number, cells }) => ({ number, cells: cells.filter((_, column) => used.has(column)) }));
}

function isNumber(cell: string): boolean {
  return NUMBER.test(cell.replace(',', '.'));
}

/** The comma where some number proves it to be the decimal mark, and otherwise the point. */
function decimalMark(lines: Line[]): string {
  const proves = (cell: string): boolean =>
    cell.includes(',') && isNumber(cell) && !MAYBE_THOUSANDS.test(cell);
  return lines.some(({ cells }) => cells.some(proves)) ? ',' : '.';
}

function rowOf(file: string, { number, cells }: Line, width: number, mark: string): Row {
  const place = `${file}, line ${number}`;
  if (cells.length !== width)
    throw new UserError(`${place}: ${cells.length} columns, where the first row has ${width}`);
  const last = cells[width - 1];
  const label = LABELS.get(last.toLowerCase().replace(/[.,]0+$/, ''));
  if (!label) throw new UserError(`${place}: the last column must be 1 for spam or 0 for ham, not "${last}"`);
  const features = cells.slice(0, -1).map((cell, column) => {
    const value = Number(cell.replace(mark, '.'));
    if (isNumber(cell) && Number.isFinite(value) && (mark === '.' || !cell.includes('.'))) return value;
    throw new UserError(
      `${place}, column ${column + 1}: "${cell}" is not a plain number; write it like 1234${mark}5`,
    );
  });
  return { features, label };
}

export function readTable(file: string): Table {
  const lines = linesOf(file);
  const isData = ({ cells }: Line): boolean =>
    cells.length > 1 && cells.filter(isNumber).length * 2 >= cells.length;
  const start = lines.findIndex(isData);
  if (start < 0)
    throw new UserError(
      `${file} has no rows of numbers; each needs its features, then 1 for spam or 0 for ham`,
    );
  // Titles may stand above the names, and units below them.
  const isFull = ({ cells }: Line): boolean => cells.length > 1 && cells.slice(1).every(Boolean);
  const header = lines
    .slice(0, start)
    .find((line) => isFull(line) && line.cells.length >= lines[start].cells.length - 1)?.cells;
  // R and pandas number the rows in a first column without a name, which gives the label away in a sorted file.
  if (header?.[0] === '' && header.length === lines[start].cells.length)
    for (const { cells } of lines) cells.shift();
  const labelColumn = header?.findLastIndex((name) => LABEL_NAME.test(name)) ?? -1;
  if (labelColumn >= 0) for (const { cells } of lines) cells.push(...cells.splice(labelColumn, 1));
  const data = lines.slice(start);
  const width = data[0].cells.length;
  const mark = decimalMark(data);
  const rows = data.map((line) => rowOf(file, line, width, mark));

  const given = header?.slice(0, width - 1).filter(Boolean);
  if (given?.length === width - 1) return { names: given, isNamed: true, rows };
  const numbered = Array.from({ length: width - 1 }, (_, column) => `column_${column + 1}`);
  return {
    names: numbered.length === SPAMBASE_NAMES.length ? SPAMBASE_NAMES : numbered,
    isNamed: false,
    rows,
  };
}

/** The rows of `test`, with their features in the order of `train`'s. */
export function alignedRows(test: Table, train: Table, file: string): Row[] {
  if (test.names.length !== train.names.length)
    throw new UserError(
      `${file} has ${test.names.length} features, and the training file ${train.names.length}`,
    );
  if (!test.isNamed || !train.isNamed || `${test.names}` === `${train.names}`) return test.rows;
  const order = train.names.map((name) =>
    test.names.findIndex((own) => own.toLowerCase() === name.toLowerCase()),
  );
  if (order.includes(-1))
    throw new UserError(`${file} lacks the training file's column "${train.names[order.indexOf(-1)]}"`);
  return test.rows.map(({ features, label }) => ({
    features: order.map((column) => features[column]),
    label,
  }));
}
