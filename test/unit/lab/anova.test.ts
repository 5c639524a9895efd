import { expect, test } from 'vitest';
import { twoWayAnova } from '../../../src/lab/tune/anova.ts';

function tableOf(text) {
  return text.split(';').map((row) => row.split(',').map((cell) => cell.trim().split(' ').map(Number)));
}

test('the analysis of variance matches statsmodels', () => {
  const table = tableOf(`
    1.2 1.5 1.1, 2.0 2.4 1.9, 0.7 0.9 1.3, 3.1 2.2 2.8;
    1.6 1.4 2.1, 2.2 2.9 2.5, 1.0 0.8 1.5, 2.4 2.6 2.0;
    2.3 1.8 2.2, 2.1 2.7 3.0, 1.4 1.9 1.2, 2.5 3.3 2.9`);
  // From statsmodels 0.15: anova_lm(ols('y ~ C(a) * C(b)', table).fit())
  const expected = [
    ['a', 2, 1.6816666666666689, 0.8408333333333344, 6.8952164009111705, 0.004304795362237321],
    ['b', 3, 12.041111111111114, 4.013703703703705, 32.91419893697799, 1.139212260295888e-8],
    ['a:b', 6, 0.7605555555555561, 0.12675925925925935, 1.0394836750189833, 0.42481762328330464],
    ['Residuals', 24, 2.9266666666666667, 0.12194444444444445],
  ];
  const tenDigits = (row) => row.map((cell) => cell.toPrecision?.(10) ?? cell);
  expect(twoWayAnova(table, 'a', 'b').map(Object.values).map(tenDigits)).toEqual(expected.map(tenDigits));
});

test('equal replicates give no F value', () => {
  const terms = twoWayAnova(tableOf('0.1 0.1 0.1, 0.7 0.7 0.7; 0.3 0.3 0.3, 0 0 0'), 'a', 'b');
  expect(terms.map(({ f }) => f)).toEqual([undefined, undefined, undefined, undefined]);
});
