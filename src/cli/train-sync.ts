import type { Config } from '../config/schema.ts';
import { UserError } from '../errors.ts';

export async function trainSync(_paths: { spam?: string[]; ham?: string[] }, _config: Config): Promise<void> {
  throw new UserError('folder learning is not built yet');
}
