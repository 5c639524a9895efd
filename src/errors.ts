/** An error that the user can fix. Its message gives the cause and the fix, and is shown without a stack. */
export class UserError extends Error {}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs `step`. If that fails, it throws a `UserError` that gives `problem` and then the reason. */
export function orExplain<T>(problem: string, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw new UserError(`${problem}: ${reasonOf(error)}`);
  }
}

/** The system's name for a failure, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
