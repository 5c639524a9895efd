import { expect, test } from 'vitest';
import { programFor } from '../../../src/cli/program.ts';

const program = await programFor([]);
const commands = program.commands.flatMap((command) => [
  { name: command.name(), command },
  ...command.commands.map((sub) => ({ name: `${command.name()} ${sub.name()}`, command: sub })),
]);

test.each(commands)('the help of $name has an example', ({ name, command }) => {
  let help = '';
  command.configureOutput({
    writeOut(text) {
      help += text;
    },
  });
  command.outputHelp();
  expect(help.split(/^Examples?:$/m)[1]).toContain(`bogogate ${name}`);
});
