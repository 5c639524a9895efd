// Makes programs, and children of programs. Every result is well typed and has at most MOST_NODES.
import type { Random } from '../random.ts';
import {
  constant,
  MOST_NODES,
  type Node,
  OPERATORS,
  type Operator,
  type Program,
  subtree,
  type Type,
  typeOf,
  withSubtree,
} from './program.ts';

const ALL_OPERATORS = Object.keys(OPERATORS) as Operator[];
const GIVING: Record<Type, Operator[]> = {
  boolean: ALL_OPERATORS.filter((operator) => typeOf(operator) === 'boolean'),
  number: ALL_OPERATORS.filter((operator) => typeOf(operator) === 'number'),
};
const LARGEST_CONSTANT = 100;

export class Breeder {
  private readonly features: number;
  private readonly random: Random;

  constructor(features: number, random: Random) {
    this.features = features;
    this.random = random;
  }

  /** A random tree with at most `depth` levels of operators. Up to 4, it is always small enough. */
  grown(type: Type, depth: number): Program {
    // A Boolean leaf is a constant, which says nothing of a message. So Boolean branches end late.
    if (depth === 0 || (type === 'number' && this.random() < 0.6)) return [this.terminal(type)];
    const operator = depth === 1 && type === 'boolean' ? '<' : this.oneOf(GIVING[type]);
    return [operator, ...OPERATORS[operator].takes.flatMap((taken) => this.grown(taken, depth - 1))];
  }

  /** The mother, with a subtree of the father in place of one of the same type. */
  crossed(mother: Program, father: Program): Program {
    const at = this.below(mother.length);
    const type = typeOf(mother[at]);
    const starts: number[] = [];
    for (let start = 0; start < father.length; start++)
      if (typeOf(father[start]) === type) starts.push(start);
    return starts.length === 0 ? mother : grafted(mother, at, subtree(father, this.oneOf(starts)));
  }

  mutated(program: Program): Program {
    const at = this.below(program.length);
    const way = this.random();
    if (way < 0.3) return program.with(at, this.similar(program[at]));
    if (way < 0.4) return grafted(program, at, this.grown(typeOf(program[at]), 2));
    if (way < 0.5) return grafted(program, at, [this.terminal(typeOf(program[at]))]);
    return grafted(program, at, this.extended(subtree(program, at)));
  }

  /** The tree under a new operator, beside new operands. It keeps what works, and adds a term or a test. */
  private extended(tree: Program): Program {
    const type = typeOf(tree[0]);
    const operator = this.oneOf(GIVING[type].filter((one) => takes(one).includes(type)));
    const operands = takes(operator).map((taken) => this.grown(taken, 1));
    const place = this.random() < 0.5 ? takes(operator).indexOf(type) : takes(operator).lastIndexOf(type);
    return [operator, ...operands.with(place, tree).flat()];
  }

  /** A node that can stand in this one's place. */
  private similar(node: Node): Node {
    if (typeof node === 'number')
      return constant(Math.min(node * 4 ** (this.random() - 0.5), LARGEST_CONSTANT));
    if (typeof node !== 'string') return this.terminal(typeOf(node));
    return this.oneOf(GIVING[typeOf(node)].filter((other) => `${takes(other)}` === `${takes(node)}`));
  }

  private terminal(type: Type): Node {
    if (type === 'boolean') return this.random() < 0.5;
    if (this.random() < 0.8) return { feature: this.below(this.features) };
    // Even on a logarithmic scale, since most features are frequencies well below 1%.
    return constant(LARGEST_CONSTANT * 10 ** (-4 * this.random()));
  }

  private below(count: number): number {
    return Math.floor(this.random() * count);
  }

  private oneOf<T>(choices: T[]): T {
    return choices[this.below(choices.length)];
  }
}

function takes(operator: Operator): Type[] {
  return OPERATORS[operator].takes;
}

function grafted(program: Program, at: number, graft: Program): Program {
  const child = withSubtree(program, at, graft);
  return child.length <= MOST_NODES ? child : program;
}
