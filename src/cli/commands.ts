import type { Command } from 'commander';

/** Each command by name, in the order of the help. */
export const COMMANDS: Record<string, () => Promise<{ define(program: Command): void }>> = {
  serve: () => import('./commands/serve.ts'),
  train: () => import('./commands/train.ts'),
  classify: () => import('./commands/classify.ts'),
  explain: () => import('./commands/explain.ts'),
  status: () => import('./commands/status.ts'),
  queue: () => import('./commands/queue.ts'),
  review: () => import('./commands/review.ts'),
  link: () => import('./commands/link.ts'),
  quarantine: () => import('./commands/quarantine.ts'),
  forget: () => import('./commands/forget.ts'),
  rebuild: () => import('./commands/rebuild.ts'),
  backup: () => import('./commands/backup.ts'),
  restore: () => import('./commands/restore.ts'),
  check: () => import('./commands/check.ts'),
  eval: () => import('./commands/eval.ts'),
  tune: () => import('./commands/tune.ts'),
  evolve: () => import('./commands/evolve.ts'),
  rollback: () => import('./commands/rollback.ts'),
  import: () => import('./commands/import.ts'),
  export: () => import('./commands/export.ts'),
  bogofilter: () => import('./commands/bogofilter.ts'),
};
