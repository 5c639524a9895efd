// Commander's command, with what ours all share: the form of their help, and loading the configuration.
import { Command as Commander, Option } from 'commander';
import { loadConfig, type Places } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { SCORERS } from '../config/sections/scoring.ts';

export interface Call<Flags = unknown> {
  config: Config;
  flags: Flags;
}

export class Command extends Commander {
  constructor(name: string, description: string) {
    super(name);
    this.description(description);
    this.configureHelp({ showGlobalOptions: true });
    this.showHelpAfterError('(add --help for the usage)');
  }

  subcommand(name: string, description: string): Command {
    const command = new Command(name, description);
    this.addCommand(command);
    return command;
  }

  /** Adds a paragraph to the end of the help. */
  note(...lines: string[]): this {
    return this.addHelpText('after', `\n${lines.join('\n')}`);
  }

  examples(...lines: string[]): this {
    return this.note(lines.length > 1 ? 'Examples:' : 'Example:', ...lines.map((line) => `  ${line}`));
  }

  scorerOption(): this {
    const option = new Option('--scorer <name>', 'score with this in place of the configured scorer');
    return this.addOption(option.choices(SCORERS));
  }

  /** The configuration that `--data` and `--config` select. */
  config(): Promise<Config> {
    return loadConfig(this.optsWithGlobals<Places>());
  }

  /** Sets the action, which gets the configuration and the flags, and then the arguments. */
  run<Flags, Args extends unknown[]>(action: (call: Call<Flags>, ...args: Args) => unknown): this {
    return this.action(async () => {
      const call = { config: await this.config(), flags: this.opts() as Flags };
      await action(call, ...(this.processedArgs as Args));
    });
  }
}
