// Carries out a request, and gives bogofilter's exit code. With -p the mail comes out whatever else fails.
import type { Places } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { reasonOf } from '../errors.ts';
import { Classifier } from '../filter/classifier.ts';
import { scan, storedTask } from '../filter/scan.ts';
import type { Verdict } from '../filter/task.ts';
import { headerValue, withVerdict } from '../filter/x-bogosity.ts';
import { STANDARD_INPUT } from '../mailbox/listing.ts';
import { EMPTY, readMailFiles } from '../mailbox/mailboxes.ts';
import type { OnProblem } from '../mailbox/problem.ts';
import type { Reading } from '../message/example.ts';
import { printable } from '../printable.ts';
import { settingsInForce } from '../store/applied.ts';
import type { Store } from '../store/store.ts';
import { currentUser } from '../training/label.ts';
import type { Registration, Request } from './flags.ts';
import { EXIT_CODES, shownVerdict } from './forms.ts';
import { filesOf, type Message, messagesToScore } from './input.ts';
import type { Registrar } from './registrar.ts';
import { configFor, storeToScore, storeToTrain } from './stores.ts';

export interface Output {
  /** Resolves once the bytes have left this process. */
  write(data: Buffer | string): Promise<void>;
  /** For standard error: a line of bogofilter's own, and a remark of ours. */
  report(line: string): void;
  remark(line: string): void;
}

interface Opened {
  config: Config;
  classifier: Classifier;
  /** Only a request that trains has one, and only it waits for the write lock. */
  registrar?: Registrar;
}

const UNSCORED: Verdict = { band: 'Unsure', spamicity: 0.5 };
const LABELS = { Spam: 'spam', Ham: 'ham', Unsure: undefined } as const;

function overrideOf({ cutoffs, fisher }: Request, inForce: ScoringSettings): Partial<ScoringSettings> {
  return fisher ? { ...cutoffs, scorer: 'fisher', fisher: { ...inForce.fisher, ...fisher } } : cutoffs;
}

export class Run {
  private readonly request: Request;
  private readonly output: Output;
  private readonly remarked = new Set<string>();
  private opened: Opened | undefined;
  /** Some mail could not be read, or did not come out. */
  private inputFailed = false;
  /** Under -p: the mail comes out, but the store or the configuration failed. */
  private storeFailed = false;

  constructor(request: Request, output: Output) {
    this.request = request;
    this.output = output;
  }

  /** Throws where nothing can be done. */
  async exitCode(places: Places): Promise<number> {
    const { registration, passThrough, embedded, verbose } = this.request;
    await this.sparingMail(() => this.open(places));
    const last = registration && !passThrough ? await this.registerAll(registration) : await this.scoreAll();
    await this.learn(async (registrar, config) => {
      await registrar.finish(config);
      if (verbose) this.output.report(registrar.summary);
    });
    // A recipe defers the mail on any code but 0, and would do so until it bounced.
    if (this.inputFailed || (this.storeFailed && !embedded)) return EXIT_CODES.error;
    return !last || embedded || registration ? 0 : EXIT_CODES[last.band];
  }

  private async open(places: Places): Promise<void> {
    const { request } = this;
    const config = await configFor(places);
    let store: Store | undefined;
    let registrar: Registrar | undefined;
    if (request.update || request.registration) {
      await this.sparingVerdict(async () => {
        store = storeToTrain(config.data);
        registrar = new (await import('./registrar.ts')).Registrar(store, request);
      });
    }
    store ??= storeToScore(config.data);
    const override = overrideOf(request, settingsInForce(store, config.scoring));
    this.opened = { config, classifier: new Classifier(store, { override }), registrar };
  }

  /** Under -p, a failure of the store or the configuration is put off until the mail is out. */
  private async sparingMail(step: () => Promise<void> | void): Promise<void> {
    try {
      await step();
    } catch (error) {
      if (!this.request.passThrough) throw error;
      this.storeFailed = true;
      this.remarkOnce(reasonOf(error));
    }
  }

  /** For a step of training. What -u could not learn was nobody's decision, so that is no error. */
  private async sparingVerdict(step: () => Promise<void> | void): Promise<void> {
    if (!this.request.update) return this.sparingMail(step);
    try {
      await step();
    } catch (error) {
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
    this.inputFailed = true;
    this.output.remark(reason.startsWith(name) ? reason : `${name}: ${reason}`);
  };

  /** Mail is read as `train` reads it, so an mbox needs no -M. */
  private async registerAll(registration: Registration): Promise<undefined> {
    const options = { label: registration.label };
    for await (const file of filesOf(this.request, this.onProblem, options)) {
      for await (const reading of readMailFiles([file], this.onProblem, options))
        this.opened?.registrar?.register(reading, registration);
    }
  }

  /** Gives the last verdict. */
  private async scoreAll(): Promise<Verdict | undefined> {
    const { registration, update } = this.request;
    let verdict: Verdict | undefined;
    for await (const message of messagesToScore(this.request, this.onProblem)) {
      const { reading } = message;
      if (registration) await this.learnAtOnce((registrar) => registrar.register(reading, registration));
      verdict = await this.verdictOn(reading);
      await this.show(message, verdict);
      const label = LABELS[verdict.band];
      if (update && label) await this.learnAtOnce((registrar) => registrar.update(reading, label));
    }
    return verdict;
  }

  private async learn(step: (registrar: Registrar, config: Config) => Promise<void> | void): Promise<void> {
    const { registrar, config } = this.opened ?? {};
    if (registrar && config) await this.sparingVerdict(() => step(registrar, config));
  }

  /** So that the next verdict knows of it. */
  private learnAtOnce(step: (registrar: Registrar) => void): Promise<void> {
    return this.learn((registrar) => {
      step(registrar);
      registrar.flush();
    });
  }

  private async verdictOn(reading: Reading): Promise<Verdict> {
    if (!this.opened) return UNSCORED;
    const { config, classifier } = this.opened;
    try {
      // Each time, since -b may run for as long as its caller does.
      await classifier.update(config.scoring);
      // In a recipe, the user who runs this is the recipient.
      const task = storedTask(classifier.store, reading, this.request.user ?? currentUser());
      const { verdict } = scan(task, classifier, config);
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
