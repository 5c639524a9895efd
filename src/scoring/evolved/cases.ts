// Fitness cases: rows of features with their labels, held by column, and how well a program does on them.

export interface Cases {
  columns: Float64Array[];
  /** 1 for spam, 0 for ham. */
  labels: Float64Array;
}

/** The paper's three fitnesses: the share of right outputs on ham, on spam and on all cases. */
export interface Rates {
  ham: number;
  spam: number;
  all: number;
}

export interface Row {
  features: ArrayLike<number>;
  label: 'spam' | 'ham';
}

/** Needs at least one row. */
export function casesOf(rows: Row[]): Cases {
  const column = (value: (row: Row) => number): Float64Array => new Float64Array(rows.map(value));
  return {
    columns: Array.from(rows[0].features, (_, feature) => column((row) => row.features[feature])),
    labels: column((row) => Number(row.label === 'spam')),
  };
}

/** `outputs` stand for the cases from `first` on. The rate of a class without cases is NaN. */
export function ratesOf(outputs: Float64Array, labels: Float64Array, first = 0): Rates {
  let spam = 0;
  let flagged = 0;
  let caught = 0;
  for (let row = 0; row < outputs.length; row++) {
    spam += labels[first + row];
    flagged += outputs[row];
    caught += labels[first + row] * outputs[row];
  }
  const ham = outputs.length - spam;
  const passed = ham - (flagged - caught);
  return { ham: passed / ham, spam: caught / spam, all: (passed + caught) / outputs.length };
}
