// Strongly typed programs over numeric features, with the primitives of Gagné and Parizeau's Spambase
// example. A program is plain data: its nodes in prefix order, so that a subtree is a slice.

export type Type = 'boolean' | 'number';

export const OPERATORS = {
  and: { takes: ['boolean', 'boolean'], gives: 'boolean' },
  or: { takes: ['boolean', 'boolean'], gives: 'boolean' },
  not: { takes: ['boolean'], gives: 'boolean' },
  '<': { takes: ['number', 'number'], gives: 'boolean' },
  '==': { takes: ['number', 'number'], gives: 'boolean' },
  '+': { takes: ['number', 'number'], gives: 'number' },
  '-': { takes: ['number', 'number'], gives: 'number' },
  '*': { takes: ['number', 'number'], gives: 'number' },
  '/': { takes: ['number', 'number'], gives: 'number' },
  if: { takes: ['boolean', 'number', 'number'], gives: 'number' },
} satisfies Record<string, { takes: Type[]; gives: Type }>;

export type Operator = keyof typeof OPERATORS;
export type Node = Operator | boolean | number | { feature: number };
/** It gives true for spam. */
export type Program = Node[];

export const MOST_NODES = 120;

export function typeOf(node: Node): Type {
  if (typeof node === 'string') return OPERATORS[node].gives;
  return typeof node === 'boolean' ? 'boolean' : 'number';
}

/** Where the subtree that starts at `start` ends. */
export function endOf(program: Program, start: number): number {
  let end = start;
  for (let wanted = 1; wanted > 0; wanted--) {
    const node = program[end++];
    if (typeof node === 'string') wanted += OPERATORS[node].takes.length;
  }
  return end;
}

export function subtree(program: Program, start: number): Program {
  return program.slice(start, endOf(program, start));
}

export function withSubtree(program: Program, start: number, replacement: Program): Program {
  return program.slice(0, start).concat(replacement, program.slice(endOf(program, start)));
}

/** Whether this is one whole Boolean tree, whose every operator has the types that it takes. */
export function isWellTyped(program: Program): boolean {
  const wanted: Type[] = ['boolean'];
  for (const node of program) {
    if (wanted.pop() !== typeOf(node)) return false;
    if (typeof node === 'string') wanted.push(...OPERATORS[node].takes.toReversed());
  }
  return wanted.length === 0;
}

/** Constants keep three digits, so that a printed rule is the very rule that runs. */
export function constant(value: number): number {
  return Number(value.toPrecision(3));
}
