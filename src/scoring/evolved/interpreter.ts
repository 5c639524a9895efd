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

export class Interpreter {
  private readonly rows: number;
  /** Room for a result at each height of the stack. */
  private readonly results: Column[] = [];

  constructor(rows: number) {
    this.rows = rows;
  }

  /** The program's value in each row from `first` on. Valid until the next call. */
  run(program: Program, columns: Column[], first = 0): Column {
    const stack: Column[] = [];
    let height = 0;
    for (let at = program.length - 1; at >= 0; at--) {
      const node = program[at];
      if (typeof node === 'object') {
        stack[height++] = columns[node.feature].subarray(first, first + this.rows);
        continue;
      }
      const top = height - 1;
      if (typeof node === 'string') height -= OPERATORS[node].takes.length;
      this.results[height] ??= new Float64Array(this.rows);
      const out = this.results[height];
      if (typeof node === 'string') OPERATIONS[node](out, stack[top], stack[top - 1], stack[top - 2]);
      else out.fill(Number(node));
      stack[height++] = out;
    }
    return stack[0];
  }
}
