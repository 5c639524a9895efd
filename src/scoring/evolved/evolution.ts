// Evolves programs that tell spam from ham. The same cases and effort give the same programs.
import { type Random, shuffle } from '../random.ts';
import { Breeder } from './breeder.ts';
import { type Cases, type Rates, ratesOf } from './cases.ts';
import { type Interpreter, interpreterFor } from './interpreter.ts';
import type { Program } from './program.ts';

const CASES_PER_EVALUATION = 400;
/** What a node costs in fitness. Without a price, programs swell with dead code. */
const NODE_COST = 0.00008;
const TOURNAMENT = 7;
const CROSSOVER = 0.35;
// On 400 cases, luck moves a rate by more than most improvements do. So each generation's fittest are
// also tried on all cases, and the best so far by `byClarity`, the champions, are the most frequent parents.
const FINALISTS = 0.18;
const CHAMPIONS = 10;
const CHAMPION_AS_PARENT = 0.7;

export interface Size {
  population: number;
  generations: number;
}

export interface Generation {
  /** The rates of its fittest program, on that program's 400 cases. */
  best: Rates;
  /** The share of right outputs: of the mean program, and of the first champion on all cases. */
  mean: number;
  champion: number;
}

export interface Evolution {
  winner: Program;
  history: Generation[];
}

interface Ranked {
  program: Program;
  fitness: number;
}

interface Rated extends Ranked {
  rates: Rates;
}

function rated(program: Program, interpreter: Interpreter, { columns, labels }: Cases, first = 0): Rated {
  const rates = ratesOf(interpreter(program, columns, first), labels, first);
  return { program, rates, fitness: rates.all - NODE_COST * program.length };
}

/**
 * Ranks a comparison by how clearly its two sides part the classes, as a mean squared error. A count of
 * hits moves in steps, and rewards a change that tips one case by chance. Other programs rank last.
 */
function byClarity(program: Program, interpreter: Interpreter, { columns, labels }: Cases): Ranked {
  if (program[0] !== '<') return { program, fitness: -1 };
  const leads = interpreter(program.with(0, '-'), columns);
  let error = 0;
  for (let row = 0; row < leads.length; row++) {
    const spamicity = 0.5 - (0.5 * leads[row]) / (1 + Math.abs(leads[row]));
    error += (spamicity - labels[row]) ** 2;
  }
  const fitness = 1 - error / leads.length - NODE_COST * program.length;
  return { program, fitness: Number.isNaN(fitness) ? -1 : fitness };
}

function fittestFirst(a: Ranked, b: Ranked): number {
  return b.fitness - a.fitness;
}

/** The cases shuffled, with the first 400 repeated at the end, so that any 400 in a row are a random sample. */
function shuffled({ columns, labels }: Cases, random: Random): Cases {
  const order = shuffle(Int32Array.from(labels.keys()), random);
  function reordered(column: Float64Array): Float64Array {
    const out = new Float64Array(order.length + CASES_PER_EVALUATION);
    for (let row = 0; row < order.length; row++) out[row] = column[order[row]];
    for (let row = order.length; row < out.length; row++) out[row] = out[row - order.length];
    return out;
  }
  return { columns: columns.map(reordered), labels: reordered(labels) };
}

/** Programs of equal fitness are nearly always one program, which must not take every place. */
function championsOf(contenders: Ranked[]): Ranked[] {
  const byFitness = new Map(contenders.map((one) => [one.fitness, one]));
  return [...byFitness.values()].sort(fittestFirst).slice(0, CHAMPIONS);
}

/** `population` is in order of fitness, so a tournament's winner is the earliest of its random places. */
function parentFrom(population: Ranked[], champions: Ranked[], random: Random): Program {
  if (random() < CHAMPION_AS_PARENT) return champions[Math.floor(random() * champions.length)].program;
  let place = 1;
  for (let left = TOURNAMENT; left > 0; left--) place = Math.min(place, random());
  return population[Math.floor(place * population.length)].program;
}

/** It stops when a program gets all its 400 cases right, or after the last generation. */
export function evolve(cases: Cases, size: Size, random: Random, onGeneration?: () => void): Evolution {
  const breeder = new Breeder(cases.columns.length, random);
  const onSample = interpreterFor(CASES_PER_EVALUATION);
  const onAll = interpreterFor(cases.labels.length);
  const history: Generation[] = [];
  let champions: Ranked[] = [];
  let programs = Array.from({ length: size.population }, (_, at) => breeder.grown('boolean', 1 + (at % 4)));
  for (;;) {
    const deck = shuffled(cases, random);
    const population = programs
      .map((program) => rated(program, onSample, deck, Math.floor(random() * cases.labels.length)))
      .sort(fittestFirst);
    const finalists = population.slice(0, Math.ceil(population.length * FINALISTS));
    champions = championsOf([
      ...champions,
      ...finalists.map(({ program }) => byClarity(program, onAll, cases)),
    ]);
    history.push({
      best: population[0].rates,
      mean: population.reduce((sum, { rates }) => sum + rates.all, 0) / population.length,
      champion: rated(champions[0].program, onAll, cases).rates.all,
    });
    onGeneration?.();
    if (population[0].rates.all === 1 || history.length >= size.generations) {
      const last = [...champions, ...finalists].map(({ program }) => rated(program, onAll, cases));
      return { winner: last.sort(fittestFirst)[0].program, history };
    }

    const parent = (): Program => parentFrom(population, champions, random);
    programs = programs.map(() =>
      random() < CROSSOVER ? breeder.crossed(parent(), parent()) : breeder.mutated(parent()),
    );
  }
}
