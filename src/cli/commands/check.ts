import { type Finding, warning } from '../../check/finding.ts';
import { inspect } from '../../check/inspect.ts';
import { outages } from '../../check/listening.ts';
import { Postconf } from '../../check/postconf.ts';
import { Wiring } from '../../check/wiring.ts';
import type { Config } from '../../config/schema.ts';
import { counted } from '../../counted.ts';
import { UserError } from '../../errors.ts';
import { readStore } from '../../store/store.ts';
import { folderProblems } from '../../training/folders/health.ts';
import { healthOf } from '../../training/health.ts';
import { type Call, Command } from '../command.ts';
import { modelFindings, printFinding } from '../findings.ts';
import { print, printTable } from '../output.ts';

interface Flags {
  postfix?: string;
  probe?: string;
}

function printFindings(findings: Finding[]): void {
  const dangers = findings.filter(({ severity }) => severity === 'danger');
  const warnings = findings.filter(({ severity }) => severity === 'warning');
  for (const finding of [...dangers, ...warnings]) {
    printFinding(finding);
    print();
  }
  const counts = `${counted(dangers.length, 'danger')}, ${counted(warnings.length, 'warning')}`;
  print(findings.length === 0 ? 'No faults found.' : `${counts}. After a change: postfix reload`);
  if (dangers.length > 0) process.exitCode = 1;
}

/** Prints the expected rates, and gives the faults. */
function checkStore(config: Config): Finding[] {
  try {
    const store = readStore(config.data);
    const health = healthOf(store, config.scoring);
    printTable(health.summary);
    print();
    const folders = folderProblems(config, store).map(({ name, reason, mend }) =>
      warning('a learning folder cannot be read', `${name}: ${reason}.`, `# ${mend}`),
    );
    return [...folders, ...modelFindings(health)];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return [warning('the store cannot be read', error.message)];
  }
}

async function check({ config, flags }: Call<Flags>): Promise<void> {
  const wiring = new Wiring(new Postconf(flags.postfix), config);
  const postfixFolder = wiring.postfix.value('config_directory');
  print(`Checking the Postfix of ${postfixFolder} against ${config.file ?? "bogogate's defaults"}.`);
  print();

  const silent = await outages(wiring);
  const findings = [...silent, ...inspect(wiring), ...checkStore(config)];
  // Postfix may accept the probe while we are down: into its queue, or by a milter's default action.
  if (flags.probe !== undefined && silent.length === 0) {
    const { probe } = await import('../../check/probe.ts');
    const result = await probe(wiring, flags.probe);
    if (typeof result !== 'string') findings.push(result);
    else {
      print(`The probe was accepted: ${result}`);
      print(`It should reach ${flags.probe} with an X-Bogosity header, unless its band is quarantined.`);
      print();
    }
  }
  printFindings(findings);
}

export const command = new Command(
  'check',
  'check how Postfix and the filter are wired, and say how to mend it',
)
  .option('--postfix <dir>', "the folder with Postfix's main.cf and master.cf (default: Postfix's own)")
  .option('--probe <recipient>', 'also send a message to this address through the filter')
  .examples('bogogate check', 'bogogate check --probe postmaster@example.org')
  .note('It changes nothing. It exits with 1 if it finds a danger, and with 0 for warnings alone.')
  .run(check);
