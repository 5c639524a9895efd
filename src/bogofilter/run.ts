// Carries out a request, and gives bogofilter's exit code. With -p the mail comes out whatever else fails.
import { loadConfig, type Places } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { reasonOf, UserError } from '../errors.ts';
import { headerValue } from '../filter/decide.ts';
import type { Verdict } from '../filter/intake.ts';
import { Judge } from '../filter/judge.ts';
import { STANDARD_INPUT } from '../mailbox/listing.ts';
import { EMPTY, readMailFiles } from '../mailbox/mailboxes.ts';
import type { OnProblem } from '../mailbox/problem.ts';
import type { Reading } from '../message/example.ts';
import { withVerdict } from '../message/verdict-header.ts';
import { printable } from '../printable.ts';
import { settingsInForce } from '../store/applied.ts';
import { openStore, readStoreFile, type Store, storeFile } from '../store/store.ts';
import type { Registration, Request } from './flags.ts';
import { EXIT_CODES, shownVerdict } from './forms.ts';
import { filesOf, type Message, messagesToScore } from './input.ts';
import type { Registrar } from './registrar.ts';

export interface Output {
  /** Resolves once the bytes have left this process. */
  write(data: Buffer | string): Promise<void>;
  /** For standard error: a line of bogofilter's own, and a remark of ours. */
  report(line: string): void;
  remark(line: string): void;
}

interface Opened {
  config: Config;
  judge: Judge;
  /** Only a request that trains has one, and only it waits for the write lock. */
  registrar?: Registrar;
}

const UNSCORED: Verdict = { band: 'Unsure', spamicity: 0.5 };
const LABELS = { Spam: 'spam', Ham: 'ham', Unsure: undefined } as const;

/** As for bogofilter, a missing wordlist is an error: it is most often a mistyped -d. */
function existingStore(folder: string): Store {
  const store = readStoreFile(storeFile(folder));
  if (store) return store;
  throw new UserError(
    `there is no store in ${folder}; train one with -s and -n, or bring bogofilter's over with \`bogoutil -d wordlist.db | bogogate import --data ${folder} -\``,
  );
}

function overrideOf({ cutoffs, fisher }: Request, inForce: ScoringSettings): Partial<ScoringSettings> {
  return fisher ? { ...cutoffs, scorer: 'fisher', fisher: { ...inForce.fisher, ...fisher } } : cutoffs;
}

async function open(request: Request, places: Places): Promise<Opened> {
  const config = await loadConfig(places);
  const trains = request.update || request.registration !== undefined;
  const store = trains ? openStore(config.data) : existingStore(config.data);
  const override = overrideOf(request, settingsInForce(store, config.scoring));
  // -b runs for as long as its caller does, and the store could reuse no page behind a snapshot that it kept.
  const judge = new Judge(store, { override, isBrief: !trains && request.objects !== 'listed' });
  if (!trains) return { config, judge };
  const { Registrar } = await import('./registrar.ts');
  return { config, judge, registrar: new Registrar(store, request) };
}

export class Run {
  private readonly request: Request;
  private readonly output: Output;
  private readonly remarked = new Set<string>();
  private opened: Opened | undefined;
  private failed = false;

  constructor(request: Request, output: Output) {
    this.request = request;
    this.output = output;
  }

  /** Throws where nothing can be done. */
  async exitCode(places: Places): Promise<number> {
    const { registration, passThrough, embedded, verbose } = this.request;
    await this.sparingMail(async () => {
      this.opened = await open(this.request, places);
    });
    const last = registration && !passThrough ? await this.registerAll(registration) : await this.scoreAll();
    if (this.opened?.registrar) {
      await this.opened.registrar.finish(this.opened.config);
      if (verbose) this.output.report(this.opened.registrar.summary);
    }
    if (this.failed) return EXIT_CODES.error;
    return !last || embedded || registration ? 0 : EXIT_CODES[last.band];
  }

  /** Under -p, a failure of the store or the configuration is put off until the mail is out. */
  private async sparingMail(step: () => Promise<void> | void): Promise<void> {
    try {
      await step();
    } catch (error) {
      if (!this.request.passThrough) throw error;
      this.failed = true;
      this.remarkOnce(reasonOf(error));
    }
  }

  private remarkOnce(line: string): void {
    if (!this.remarked.has(line)) this.output.remark(line);
    this.remarked.add(line);
  }

  private readonly onProblem: OnProblem = (name, reason) => {
    // To bogofilter, no input is no messages.
    if (name === STANDARD_INPUT && reason === EMPTY) return;
    this.failed = true;
    this.output.remark(reason.startsWith(name) ? reason : `${name}: ${reason}`);
  };

  /** Mail is read as `train` reads it, so an mbox needs no -M. */
  private async registerAll(registration: Registration): Promise<undefined> {
    for await (const file of filesOf(this.request, this.onProblem)) {
      for await (const reading of readMailFiles([file], this.onProblem))
        this.opened?.registrar?.register(reading, registration);
    }
  }

  /** Gives the last verdict. */
  private async scoreAll(): Promise<Verdict | undefined> {
    const { registration, update } = this.request;
    let verdict: Verdict | undefined;
    for await (const message of messagesToScore(this.request, this.onProblem)) {
      const { reading } = message;
      if (registration) await this.learn((registrar) => registrar.register(reading, registration));
      verdict = await this.verdictOn(reading);
      await this.show(message, verdict);
      const label = LABELS[verdict.band];
      if (update && label) await this.learn((registrar) => registrar.update(reading, label));
    }
    return verdict;
  }

  /** It is stored at once, so that the next verdict knows of it. */
  private learn(step: (registrar: Registrar) => void): Promise<void> {
    return this.sparingMail(() => {
      const registrar = this.opened?.registrar;
      if (!registrar) return;
      step(registrar);
      registrar.flush();
    });
  }

  private async verdictOn(reading: Reading): Promise<Verdict> {
    if (!this.opened) return UNSCORED;
    const { config, judge } = this.opened;
    try {
      // Each time, since -b may run for as long as its caller does.
      const verdict = (await judge.update(config.scoring)).verdict(reading);
      if (verdict.band !== 'Unsure') return verdict;
      if (verdict.reason) this.remarkOnce(`all mail is Unsure: ${verdict.reason}`);
      return this.request.twoState && !verdict.reason ? { ...verdict, band: 'Ham' } : verdict;
    } catch (error) {
      if (!this.request.passThrough) throw error;
      this.remarkOnce(`scoring failed, so the mail passes as Unsure: ${reasonOf(error)}`);
      return UNSCORED;
    }
  }

  private async show({ file, spool }: Message, verdict: Verdict): Promise<void> {
    const { form, named } = this.request;
    if (spool) {
      for (const chunk of withVerdict(spool.chunks(), headerValue(verdict))) await this.output.write(chunk);
    } else if (form) {
      await this.output.write(`${named ? `${printable(file)} ` : ''}${shownVerdict(verdict, form)}\n`);
    }
  }
}
