// A verdict as bogofilter prints it, and as its exit code.
import type { Verdict } from '../filter/task.ts';
import { headerValue, verdictLine, withVerdict } from '../filter/x-bogosity.ts';
import { printable } from '../printable.ts';
import type { Band } from '../scoring/scorer.ts';
import type { Form, Request } from './flags.ts';
import type { Message } from './input.ts';

export const EXIT_CODES: Record<Band | 'error', number> = { Spam: 0, Ham: 1, Unsure: 2, error: 3 };

/** C's `%g`, for a number from 0 to 1: six significant digits, and an exponent below 0.0001. */
function shortest(value: number): string {
  const rounded = Number(value.toPrecision(6));
  if (rounded === 0 || rounded >= 1e-4) return String(rounded);
  return rounded.toExponential().replace(/e-(\d)$/, 'e-0$1');
}

function shownVerdict(verdict: Verdict, form: Form): string {
  const { band, spamicity } = verdict;
  switch (form) {
    case 'header':
      return verdictLine(headerValue(verdict));
    case 'terse':
      return `${band[0]} ${spamicity.toFixed(6)}`;
    case 'invariant':
      return `${band[0]} ${shortest(spamicity)}`;
    case 'score':
      return spamicity.toFixed(16);
  }
}

/** Resolves once the bytes have left this process. After a failure it never does: the command exits. */
function write(data: Buffer | string): Promise<void> {
  return new Promise((resolve) => process.stdout.write(data, (error) => error || resolve()));
}

export async function writeResult(
  message: Message,
  verdict: Verdict,
  { form, named }: Request,
): Promise<void> {
  const { file, spool } = message;
  if (spool) for (const chunk of withVerdict(spool.chunks(), headerValue(verdict))) await write(chunk);
  else if (form) await write(`${named ? `${printable(file)} ` : ''}${shownVerdict(verdict, form)}\n`);
}
