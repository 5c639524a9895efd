// Two-way analysis of variance with interaction, for a balanced design.
import betainc from '@stdlib/math-base-special-betainc';
import { mean } from '../metrics.ts';

export interface Term {
  source: string;
  df: number;
  sumSq: number;
  meanSq: number;
  /** Absent for the residuals, and where they are zero, since then no ratio exists. */
  f?: number;
  p?: number;
}

function squares(values: number[], centre: number): number {
  return values.reduce((sum, value) => sum + (value - centre) ** 2, 0);
}

function term(source: string, df: number, sumSq: number): Term {
  return { source, df, sumSq, meanSq: sumSq / df };
}

/** Rounding leaves residuals of this order, relative to the values, where all replicates are equal. */
const ROUNDING = 1e-24;

/** `table[row][column]` holds that cell's replicates: two or more, and as many in every cell. */
export function twoWayAnova(table: number[][][], rowName: string, columnName: string): Term[] {
  const [rows, columns, replicates] = [table.length, table[0].length, table[0][0].length];
  const cellMeans = table.map((row) => row.map(mean));
  const rowMeans = cellMeans.map(mean);
  const columnMeans = cellMeans[0].map((_, column) => mean(cellMeans.map((row) => row[column])));
  const grand = mean(rowMeans);
  const interactions = cellMeans.flatMap((cells, row) =>
    cells.map((cell, column) => cell - rowMeans[row] - columnMeans[column] + grand),
  );
  const deviations = table.flat().flatMap((cell) => cell.map((value) => value - mean(cell)));

  const residuals = term('Residuals', rows * columns * (replicates - 1), squares(deviations, 0));
  const effects = [
    term(rowName, rows - 1, columns * replicates * squares(rowMeans, grand)),
    term(columnName, columns - 1, rows * replicates * squares(columnMeans, grand)),
    term(`${rowName}:${columnName}`, (rows - 1) * (columns - 1), replicates * squares(interactions, 0)),
  ];
  if (residuals.sumSq <= ROUNDING * squares(table.flat(2), 0)) return [...effects, residuals];
  const tested = effects.map((effect) => {
    const f = effect.meanSq / residuals.meanSq;
    // The upper tail of the F distribution is a regularised incomplete beta function.
    const p = betainc(residuals.df / (residuals.df + effect.df * f), residuals.df / 2, effect.df / 2);
    return { ...effect, f, p };
  });
  return [...tested, residuals];
}
