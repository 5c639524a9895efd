// Shares the event loop between big mail and small. A small message needs a dozen turns of the loop, so
// turns must stay short. All big messages together therefore move a limited number of bytes in each turn,
// first come, first served.

/** How much of a message moves without waiting. */
const FREE_BYTES = 128 * 1024;
const BYTES_A_TURN = 256 * 1024;

const waiting: { bytes: number; proceed(): void }[] = [];

function takeTurn(): void {
  let count = 0;
  for (let bytes = 0; count < waiting.length && bytes < BYTES_A_TURN; count++) bytes += waiting[count].bytes;
  const due = waiting.splice(0, count);
  if (waiting.length > 0) setImmediate(takeTurn);
  for (const { proceed } of due) proceed();
}

/** Whether a message of which `bytes` have moved must wait its turn for each further piece. */
export function isBulk(bytes: number): boolean {
  return bytes > FREE_BYTES;
}

/** Calls `proceed` in a later turn that has room for a piece of `bytes`. */
export function waitTurn(bytes: number, proceed: () => void): void {
  if (waiting.length === 0) setImmediate(takeTurn);
  waiting.push({ bytes, proceed });
}
