// Writes a well-typed program for people: infix, with only the brackets that it needs, and with a
// line for each clause where it is long.
import { OPERATORS, type Operator, type Program } from '../../scoring/evolved/program.ts';

const WIDTH = 90;
/** How tightly each operator holds its operands. */
const BINDING: Record<Operator, number> = {
  if: 0,
  or: 1,
  and: 2,
  not: 3,
  '<': 4,
  '==': 4,
  '+': 5,
  '-': 5,
  '*': 6,
  '/': 6,
};
const LEAF = 7;
/** The right operands that need no brackets. `*` has none, since protected division is not associative. */
const CHAINS: Partial<Record<Operator, Operator[]>> = { and: ['and'], or: ['or'], '+': ['+', '-'] };

interface Phrase {
  operator?: Operator;
  /** Where the phrase is too long for a line, each of these gets its own. */
  clauses: string[];
}

function written({ clauses }: Phrase): string {
  const line = clauses.join(' ');
  return line.length <= WIDTH && !line.includes('\n') ? line : clauses.join('\n');
}

/** As an operand of something that holds as tightly as `binding`. */
function operand(phrase: Phrase, binding: number): string {
  const text = written(phrase);
  const isBare = (phrase.operator ? BINDING[phrase.operator] : LEAF) > binding;
  // A long operand gets brackets too, so that its lines stand apart.
  if (text.includes('\n')) return `(\n${text.replace(/^/gm, '  ')}\n)`;
  return isBare ? text : `(${text})`;
}

function applied(operator: Operator, [a, b, c]: Phrase[]): Phrase {
  const binding = BINDING[operator];
  if (operator === 'not') return { operator, clauses: [`not ${operand(a, LEAF - 1)}`] };
  if (operator === 'if')
    return { operator, clauses: [`if ${operand(a, 0)}`, `then ${operand(b, 0)}`, `else ${operand(c, 0)}`] };
  const left = a.operator && BINDING[a.operator] === binding ? a.clauses : [operand(a, binding)];
  const chains = b.operator && CHAINS[operator]?.includes(b.operator);
  const [first, ...rest] = chains ? b.clauses : [operand(b, binding)];
  return { operator, clauses: [...left, `${operator} ${first}`, ...rest] };
}

export function ruleText(program: Program, names: string[]): string {
  let at = 0;
  function phrase(): Phrase {
    const node = program[at++];
    if (typeof node === 'string') return applied(node, OPERATORS[node].takes.map(phrase));
    if (typeof node !== 'object') return { clauses: [String(node)] };
    const name = names[node.feature];
    return { clauses: [/^[\p{L}\p{M}\p{N}_]+$/u.test(name) ? name : JSON.stringify(name)] };
  }
  return written(phrase());
}
