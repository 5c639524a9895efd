import { counted } from '../../counted.ts';
import type { Classifier } from '../../filter/classifier.ts';
import { bindingLabels } from '../../filter/labels.ts';
import { scan, storedTask } from '../../filter/scan.ts';
import type { NamedReading } from '../../mailbox/mailboxes.ts';
import { withSignals } from '../../message/example.ts';
import { reasonsOf } from '../../review/reasons.ts';
import type { Evidence } from '../../scoring/scorer.ts';
import { entryOf } from '../../store/ledger.ts';
import { idOf } from '../../store/queue.ts';
import { currentUser } from '../../training/label.ts';
import { countArgument } from '../arguments.ts';
import { openClassifier, type ScoreFlags } from '../classifier.ts';
import { type Call, Command } from '../command.ts';
import { namedMessages } from '../named-messages.ts';
import { print, printJson, printTable } from '../output.ts';

interface Flags extends ScoreFlags {
  terms?: boolean;
  top?: number;
}

const BAR_WIDTH = 20;
const USUAL_TERMS = 20;

function signed(weight: number): string {
  return `${weight < 0 ? '-' : '+'}${Math.abs(weight).toFixed(4)}`.padStart(9);
}

function printEvidence(evidence: Evidence[], top: number): void {
  const strongest = Math.abs(evidence[0]?.weight ?? 0) || 1;
  const rows = evidence.slice(0, top).map(({ token, weight }) => {
    const bar = '#'.repeat(Math.ceil((Math.abs(weight) / strongest) * BAR_WIDTH));
    return [signed(weight), weight > 0 ? 'spam' : 'ham', bar, token];
  });
  const rest = evidence.slice(top);
  const sum = rest.reduce((total, { weight }) => total + weight, 0);
  if (rest.length > 0) rows.push([signed(sum), '', '', `(${counted(rest.length, 'weaker token')})`]);
  printTable(rows);
}

function explainOne(classifier: Classifier, reading: NamedReading, { config, flags }: Call<Flags>): void {
  const { name } = reading;
  const task = storedTask(classifier.store, reading, currentUser());
  const example = withSignals(reading.example, task.signals);
  const { band, spamicity, reason } = scan(task, classifier, config).verdict;
  const { users } = bindingLabels(entryOf(classifier.store, reading.fingerprint));
  const { scorer } = classifier.settings;
  const { cutoffs } = classifier.scorer;
  const reasons = reasonsOf(classifier, task);
  const evidence = classifier.missing ? [] : classifier.scorer.explain(example);
  if (flags.json) {
    printJson({
      name,
      id: idOf(reading.fingerprint),
      verdict: band,
      spamicity,
      reason,
      reasons,
      userLabels: users.length > 0 ? users : undefined,
      scorer,
      cutoffs,
      evidence,
    });
    return;
  }
  print(`${name}: ${band}, spamicity ${spamicity.toFixed(6)}${reason ? ` (${reason})` : ''}`);
  for (const { user, label } of users) print(`${user} labelled it ${label}, for that user alone`);
  for (const sentence of reasons) print(`  * ${sentence}`);
  if (classifier.missing || (!flags.terms && flags.top === undefined)) return;
  const scored = classifier.score(example).spamicity.toFixed(6);
  print(
    `${scorer} gives ${scored}; Ham is up to ${cutoffs.ham.toFixed(6)}, Spam from ${cutoffs.spam.toFixed(6)}`,
  );
  printEvidence(evidence, flags.top ?? USUAL_TERMS);
}

export const command = new Command('explain', 'give the reasons for a verdict, in plain sentences')
  .argument('<message...>', 'a path, - or the id of a queued or trained message')
  .option('--terms', `also show the ${USUAL_TERMS} terms that weighed most, and by how much`)
  .option('--top <n>', 'the same, with this many terms', countArgument)
  .option('--json', 'write JSON lines, with the reasons and every term')
  .scorerOption()
  .examples('bogogate explain message.eml', 'bogogate explain --top 40 message.eml')
  .run(async (call: Call<Flags>, names: string[]) => {
    const classifier = await openClassifier(call.config, call.flags);
    for await (const reading of namedMessages(classifier.store, names)) explainOne(classifier, reading, call);
  });
