// Runs a well-typed program on many rows at once, a column at a time. Booleans are 0 and 1.
import { OPERATORS, type Operator, type Program } from './program.ts';

type Column = Float64Array;
type Operation = (out: Column, a: Column, b: Column, c: Column) => void;

// Each has its own loop, since a call for each row would cost more than the arithmetic.
const OPERATIONS: Record<Operator, Operation> = {
  and(out, a, b): void {
    for (let row = 0; row < out.length; row++) out[row] = a[row] * b[row];
  },
  or(out, a, b): void {
    for (let row = 0; row < out.length; row++) out[row] = a[row] | b[row];
  },
  not(out, a): void {
    for (let row = 0; row < out.length; row++) out[row] = 1 - a[row];
  },
  '<'(out, a, b): void {
    for (let row = 0; row < out.length; row++) out[row] = +(a[row] < b[row]);
  },
  '=='(out, a, b): void {
    for (let row = 0; row < out.length; row++) out[row] = +(a[row] === b[row]);
  },
  '+'(out, a, b): void {
    for (let row = 0; row < out.length; row++) out[row] = a[row] + b[row];
  },
  '-'(out, a, b): void {
    for (let row = 0; row < out.length; row++) out[row] = a[row] - b[row];
  },
  '*'(out, a, b): void {
    for (let row = 0; row < out.length; row++) out[row] = a[row] * b[row];
  },
  // Protected, as is usual in genetic programming: anything divided by zero is 1.
  '/'(out, a, b): void {
    for (let row = 0; row < out.length; row++) out[row] = b[row] === 0 ? 1 : a[row] / b[row];
  },
  if(out, a, b, c): void {
    for (let row = 0; row < out.length; row++) out[row] = a[row] === 0 ? c[row] : b[row];
  },
};

/** Gives the program's value in each row from `first` on. That is valid until the next call. */
export type Interpreter = (program: Program, columns: Column[], first?: number) => Column;

export function interpreterFor(rows: number): Interpreter {
  /** Room for a result at each height of the stack. */
  const results: Column[] = [];
  return (program, columns, first = 0) => {
    const stack: Column[] = [];
    let height = 0;
    for (let at = program.length - 1; at >= 0; at--) {
      const node = program[at];
      if (typeof node === 'object') {
        stack[height++] = columns[node.feature].subarray(first, first + rows);
        continue;
      }
      const top = height - 1;
      if (typeof node === 'string') height -= OPERATORS[node].takes.length;
      results[height] ??= new Float64Array(rows);
      const out = results[height];
      if (typeof node === 'string') OPERATIONS[node](out, stack[top], stack[top - 1], stack[top - 2]);
      else out.fill(Number(node));
      stack[height++] = out;
    }
    return stack[0];
  };
}
