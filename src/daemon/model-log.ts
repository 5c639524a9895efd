// Logs each warning about the model once when it arises and once when it ends, whichever process made the fit.
import { reasonOf } from '../errors.ts';
import { SECOND } from '../time.ts';
import { healthOf, warningLine } from '../training/health.ts';
import type { StoreContext } from './service.ts';

/** Runs until `signal` aborts. */
export function logModelWarnings(context: StoreContext, signal: AbortSignal): void {
  const { store, log } = context;
  let logged: string[] = [];

  function logChanges(): void {
    const { warnings } = healthOf(store, context.config.scoring);
    const titles = warnings.map(({ title }) => title);
    for (const warning of warnings)
      if (!logged.includes(warning.title)) log.warn({ kind: warning.kind }, warningLine(warning));
    for (const title of logged) if (!titles.includes(title)) log.info(`no longer so: ${title}`);
    logged = titles;
  }

  const timer = setInterval(() => {
    try {
      if (!store.isReplaced) logChanges();
    } catch (error) {
      // The refitter reads the same stamp, and logs the failure as an error, but not every second.
      log.debug(`the model's stamp could not be read: ${reasonOf(error)}`);
    }
  }, SECOND);
  signal.addEventListener('abort', () => clearInterval(timer));
}
