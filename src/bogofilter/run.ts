// Carries out a request, and gives bogofilter's exit code. With -p the mail is written out whatever else fails.

import { constants } from 'node:fs';
import { remark } from '../cli/output.ts';
import { ClosedConfig, defaultData, loadConfig, ownData, type Places, readConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { reasonOf, UserError } from '../errors.ts';
import { Classifier } from '../filter/classifier.ts';
import { scan, storedTask } from '../filter/scan.ts';
import { unsure, type Verdict } from '../filter/task.ts';
import { limitOn } from '../limits.ts';
import { STANDARD_INPUT } from '../mailbox/listing.ts';
import { EMPTY, readMailFiles } from '../mailbox/mailboxes.ts';
import type { OnProblem } from '../mailbox/problem.ts';
import type { Reading } from '../message/example.ts';
import { settingsInForce } from '../store/applied.ts';
import { sizeOf } from '../store/environment.ts';
import { hasOutdatedModel } from '../store/models.ts';
import { accessError } from '../store/private-files.ts';
import { openExistingStore, openStore, readStoreFile, type Store, storeFile } from '../store/store.ts';
import { currentUser } from '../training/label.ts';
import type { Registration, Request } from './flags.ts';
import { filesOf, messagesToScore } from './input.ts';
import { EXIT_CODES, writeResult } from './output.ts';
import type { Registrar } from './registrar.ts';

const LABELS = { Spam: 'spam', Ham: 'ham', Unsure: undefined } as const;

function overrideOf({ cutoffs, fisher }: Request, inForce: ScoringSettings): Partial<ScoringSettings> {
  return fisher ? { ...cutoffs, scorer: 'fisher', fisher: { ...inForce.fisher, ...fisher } } : cutoffs;
}

export class Run {
  private readonly request: Request;
  private readonly remarked = new Set<string>();
  private opened: { config: Config; classifier: Classifier } | undefined;
  /** Only a request that trains has one, so that the others never wait for the write lock. */
  private registrar: Registrar | undefined;
  private hasFailed = false;

  constructor(request: Request) {
    this.request = request;
  }

  /** Throws if the request cannot be carried out at all. */
  async exitCode(places: Places): Promise<number> {
    const { registration, passThrough, embedded } = this.request;
    await this.attempt(() => this.open(places));
    const last = registration && !passThrough ? await this.registerAll(registration) : await this.scoreAll();
    await this.learn(() => this.registrar?.finish());
    if (this.hasFailed) return EXIT_CODES.error;
    return !last || embedded || registration ? 0 : EXIT_CODES[last.band];
  }

  private async open(places: Places): Promise<void> {
    const { request } = this;
    const config = await configFor(places);
    if (request.update || request.registration) {
      const { Registrar } = await import('./registrar.ts');
      await this.learn(() => {
        this.registrar = new Registrar(storeToTrain(config.data, request), config, request);
      });
    }
    const store = this.registrar?.store ?? storeToScore(config.data);
    const inForce = settingsInForce(store, config.scoring);
    const override = overrideOf(request, inForce);
    // After an upgrade there may be no daemon to fit the model anew.
    const mayFit = hasOutdatedModel(store, inForce.scorer);
    if (mayFit && !this.registrar)
      remark('another release fitted the model, so each call is slow until you run "bogogate rebuild"');
    this.opened = { config, classifier: new Classifier(store, { override, mayFit }) };
  }

  /** Runs a step that needs the store or the configuration. With -p, its failure does not stop the mail. */
  private async attempt(step: () => unknown, isOptional = false): Promise<void> {
    try {
      await step();
    } catch (error) {
      if (!isOptional && !this.request.passThrough) throw error;
      // With -e, any code but 0 would make the recipe defer the mail until it bounced.
      if (!isOptional && !this.request.embedded) this.hasFailed = true;
      this.remarkOnce(reasonOf(error));
    }
  }

  /** Runs a step of training. With -u no person asked for the label, so a failure is only a warning. */
  private learn(step: () => unknown): Promise<void> {
    return this.attempt(step, this.request.update);
  }

  private remarkOnce(line: string): void {
    if (!this.remarked.has(line)) remark(line);
    this.remarked.add(line);
  }

  private readonly onProblem: OnProblem = (name, reason) => {
    // bogofilter takes empty input for no messages, and no error.
    if (name === STANDARD_INPUT && reason === EMPTY) return;
    this.hasFailed = true;
    remark(reason.startsWith(name) ? reason : `${name}: ${reason}`);
  };

  /** Mail is read as `train` reads it, so an mbox needs no -M. */
  private async registerAll(registration: Registration): Promise<undefined> {
    const options = { label: registration.label };
    for await (const file of filesOf(this.request, this.onProblem, options)) {
      for await (const reading of readMailFiles([file], this.onProblem, options))
        this.registrar?.register(reading, registration);
    }
  }

  /** Gives the last verdict. */
  private async scoreAll(): Promise<Verdict | undefined> {
    const { registration, update } = this.request;
    let verdict: Verdict | undefined;
    for await (const message of messagesToScore(this.request, this.onProblem)) {
      const { reading } = message;
      if (registration) await this.learn(() => this.registrar?.register(reading, registration));
      verdict = await this.verdictOn(reading);
      await writeResult(message, verdict, this.request);
      const label = LABELS[verdict.band];
      if (update && label) await this.learn(() => this.registrar?.update(reading, label));
    }
    return verdict;
  }

  private async verdictOn(reading: Reading): Promise<Verdict> {
    if (!this.opened) return unsure();
    const { config, classifier } = this.opened;
    try {
      // For each message, since -b may run for as long as its caller does.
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
      return unsure();
    }
  }
}

/** Without --data or --config, a user who may read the installed daemon's store gets that, and others their own. */
async function configFor(places: Places): Promise<Config> {
  if (places.data !== undefined || places.config !== undefined) return loadConfig(places);
  const config = await loadConfig(places).catch((error) => {
    // A user who may write to the daemon's store needs its configuration too, since that says what expires.
    if (!(error instanceof ClosedConfig) || !accessError(storeFile(defaultData()), constants.W_OK))
      throw error;
    return readConfig(undefined, undefined);
  });
  const mayMake = [undefined, 'ENOENT'].includes(accessError(config.data, constants.W_OK));
  const isClosed = accessError(storeFile(config.data), constants.R_OK) && !mayMake;
  return isClosed ? readConfig(undefined, ownData()) : config;
}

/** As for bogofilter, a missing wordlist is an error: it is most often a mistyped -d. */
function storeToScore(folder: string): Store {
  const store = readStoreFile(storeFile(folder));
  if (store) return store;
  throw new UserError(
    `there is no store in ${folder}; train one with -s and -n, or import bogofilter's wordlist with \`bogoutil -d wordlist.db | bogogate import --data ${folder} -\``,
  );
}

function storeToTrain(folder: string, { update, registration }: Request): Store {
  const file = storeFile(folder);
  const limit = limitOn('file size');
  if (limit < Infinity && sizeOf(file) >= limit) {
    throw new UserError(
      `cannot train, since ${file} has outgrown this process's file size limit of ${limit} bytes; raise Postfix's mailbox_size_limit, or \`ulimit -f\``,
    );
  }
  // -S and -N alone have nothing to take back from a new store.
  return update || registration?.label ? openStore(folder) : openExistingStore(folder);
}
