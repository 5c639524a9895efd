// The man page, made from the commands' own help. `npm run docs` writes it, and a test fails when the
// page on disk has drifted from it.
import type { Command } from 'commander';
import { programFor } from '../src/cli/program.ts';

const CLOSING = `.SH FILES
.TP
/etc/bogogate/bogogate.toml
The installed daemon's configuration; docs/configuration.md in the package describes it.
.TP
/var/lib/bogogate
Its data folder: the store, the quarantine and the review page's secret.
.TP
~/.local/share/bogogate
The data folder where there is no installed daemon.
.SH EXIT STATUS
0 on success and 1 on failure, but for \\fBbogofilter\\fR, which has bogofilter's own codes.
.SH SEE ALSO
.BR postfix (1),
.BR bogofilter (1)
`;

function escaped(text: string): string {
  return text.replaceAll('\\', '\\e').replaceAll('-', '\\-').replace(/^[.']/gm, '\\&$&');
}

/** What a command adds behind its help: remarks and examples. */
function notesOf(command: Command): string {
  let notes = '';
  const write = (text: string): void => {
    notes += text;
  };
  command.emit('afterHelp', { error: false, write, command });
  return notes.trim() ? `.PP\n.nf\n${escaped(notes.trim())}\n.fi\n` : '';
}

function termsOf(command: Command): string {
  const help = command.createHelp();
  const terms = [
    ...help.visibleArguments(command).map((one) => [help.argumentTerm(one), help.argumentDescription(one)]),
    ...command.options
      .filter((one) => !one.hidden)
      .map((one) => [help.optionTerm(one), help.optionDescription(one)]),
  ];
  return terms.map(([term, meaning]) => `.TP\n.B ${escaped(term)}\n${escaped(meaning)}\n`).join('');
}

function sectionOf(command: Command, prefix: string): string {
  const name = `${prefix}${command.name()}`;
  const own = `.SS ${escaped(`${name} ${command.usage()}`)}\n${escaped(command.description())}\n`;
  const subcommands = command.commands.map((sub) => sectionOf(sub, `${name} `));
  return own + termsOf(command) + notesOf(command) + subcommands.join('');
}

export async function manualPage(): Promise<string> {
  const program = await programFor([]);
  return [
    '.TH BOGOGATE 1\n.SH NAME\nbogogate \\- a statistical spam filter for Postfix\n',
    `.SH SYNOPSIS\n.B bogogate\n${escaped(program.usage())}\n`,
    `.SH OPTIONS\n${termsOf(program)}${notesOf(program)}`,
    `.SH COMMANDS\n${program.commands.map((command) => sectionOf(command, '')).join('')}`,
    CLOSING,
  ].join('');
}
