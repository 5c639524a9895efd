// Labelled mail for experiments: without repeated bodies, which would flatter every scorer, and in date order.
import { createHash } from 'node:crypto';
import { type Example, fieldValue, type Label, type Reading } from '../message/example.ts';
import { evenlyMixed } from './splits.ts';

export interface Sample extends Reading {
  /** Where it came from: its file, or its fingerprint. */
  name: string;
  label: Label;
  /** How many times the ledger counts it. */
  repeats?: number;
  /** Whose label it is, where that is known. */
  labeller?: string;
}

/** When it arrived, by its topmost Received field or else its Date. NaN where neither tells. */
function timeOf(example: Example): number {
  const hop = fieldValue(example, 'received');
  const stamp = hop.includes(';') ? hop.slice(hop.lastIndexOf(';') + 1) : '';
  return Date.parse(stamp) || Date.parse(fieldValue(example, 'date'));
}

/** Mail without a date comes last, in the order given, with the classes evenly mixed. */
function inDateOrder(samples: Sample[]): Sample[] {
  const timed = samples.map((sample) => ({ sample, time: timeOf(sample.example) }));
  const undated = timed.filter(({ time }) => Number.isNaN(time)).map(({ sample }) => sample);
  const dated = timed.filter(({ time }) => !Number.isNaN(time)).sort((a, b) => a.time - b.time);
  return [...dated.map(({ sample }) => sample), ...evenlyMixed(undated)];
}

/** Of messages with one body, the earliest stays. */
export function corpusOf(samples: Sample[]): Sample[] {
  const bodies = new Set<string>();
  return inDateOrder(samples).filter(({ example }) => {
    const content = example.parts.map(({ name, text }) => `${name}\n${text.trim()}`).join('\n');
    const body = createHash('sha1').update(content).digest('base64');
    return !bodies.has(body) && bodies.add(body);
  });
}
