// How queued mail, held mail and runs of training are listed and shown.
import type { Example } from '../message/example.ts';
import { printableLines } from '../printable.ts';
import type { Waiting } from '../store/tables.ts';
import type { RunCounts } from '../training/summary.ts';
import { print, printJson, printTable, remark, shortened, shownTime } from './output.ts';

const SOURCES_SHOWN = 3;

/** `host` names the holder of mail that another host of the cluster holds. */
export type Listed = Waiting & { id: string; host?: string };

function asJson({ id, from, subject, spamicity, time, envelope, host }: Listed): object {
  return { id, from, subject, spamicity, time: new Date(time).toISOString(), envelope, host };
}

export function printListing(items: Listed[], json: boolean | undefined, whenEmpty: string): void {
  if (json) {
    for (const item of items) printJson(asJson(item));
  } else if (items.length === 0) {
    remark(whenEmpty);
  } else {
    const rows = items.map(({ id, time, spamicity, from, subject, host }) => [
      id,
      shownTime(time),
      spamicity.toFixed(4),
      shortened(from, 32),
      shortened(subject, 60),
      host ? `held on ${host}` : '',
    ]);
    printTable([['Id', 'Arrived', 'Score', 'From', 'Subject'], ...rows]);
  }
}

export async function printMessage(item: Listed & { example: Example }): Promise<void> {
  const { readable } = await import('../message/readable.ts');
  const { fields, text, attachments } = readable(item.example);
  const { from, to, client } = item.envelope;
  printTable([
    ['Id:', item.id],
    [
      'Arrived:',
      `${shownTime(item.time)}${client ? ` from ${client}` : ''}, spamicity ${item.spamicity.toFixed(6)}`,
    ],
    ['Envelope:', `<${from}> to ${to.map((address) => `<${address}>`).join(', ')}`],
    ...fields.map(([name, value]) => [`${name}:`, value]),
    ...attachments.map(({ name, type }) => ['Attached:', `${name || 'unnamed'} (${type})`]),
  ]);
  print();
  process.stdout.write(`${printableLines(text)}\n`);
}

function runRow({ id, spam, ham, time, sources }: RunCounts): string[] {
  const more = sources.length > SOURCES_SHOWN ? ` and ${sources.length - SOURCES_SHOWN} more` : '';
  return [id, `${spam}`, `${ham}`, shownTime(time), sources.slice(0, SOURCES_SHOWN).join(', ') + more];
}

export function printRuns(runs: RunCounts[]): void {
  printTable([['Run', 'Spam', 'Ham', 'When', 'From'], ...runs.map(runRow)]);
}
