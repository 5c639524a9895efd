// Logs each warning about the model once when it arises and once when it ends, whichever process made the fit.
import { healthOf, warningLine } from '../training/health.ts';
import type { StoreContext } from './service.ts';

/** Gives a function that logs what has changed since its last call. */
export function modelLog(context: StoreContext): () => void {
  let logged: string[] = [];
  return () => {
    const { store, config, log } = context;
    const { warnings } = healthOf(store, config.scoring);
    const titles = warnings.map(({ title }) => title);
    for (const warning of warnings)
      if (!logged.includes(warning.title)) log.warn({ kind: warning.kind }, warningLine(warning));
    for (const title of logged) if (!titles.includes(title)) log.info(`no longer so: ${title}`);
    logged = titles;
  };
}
