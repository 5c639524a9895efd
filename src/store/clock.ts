// Measures ages for everything that expires, so that a jump of the wall clock cannot expire it early. The store
// notes the wall clock beside the machine's uptime. If the clock has gained more than a day on the uptime, either
// it jumped or the machine was off. There is no telling which, so that stretch counts towards no age.
import { uptime } from 'node:os';
import { DAY, MINUTE, SECOND } from '../time.ts';
import type { Store } from './store.ts';
import type { Clock } from './tables.ts';

const MOST_GAIN = DAY;
/** Past this many stretches, the oldest two become one. */
const MOST_STRETCHES = 100;

/** The clock after another reading. Also gives how far it jumped, or 0. */
export function advanced(last: Clock, time: number, up: number): Clock & { jump: number } {
  // After a reboot this is less than the time that has passed, and never more.
  const passed = up >= last.uptime ? up - last.uptime : up;
  const jump = time - last.time - passed > MOST_GAIN ? time - last.time : 0;
  // If the clock was set back, drop what is now in the future.
  const skipped = last.skipped
    .filter(({ from }) => from < time)
    .map(({ from, to }) => ({ from, to: Math.min(to, time) }));
  if (jump) skipped.push({ from: last.time, to: time });
  if (skipped.length > MOST_STRETCHES) skipped.splice(0, 2, { from: skipped[0].from, to: skipped[1].to });
  return { time, uptime: up, skipped, jump };
}

function notedClock(store: Store): Clock | undefined {
  return store.tables.meta.get('clock') as Clock | undefined;
}

function clockAt(store: Store, time: number): Clock & { jump: number } {
  const up = uptime() * SECOND;
  return advanced(notedClock(store) ?? { time, uptime: up, skipped: [] }, time, up);
}

/** What is dated before the time that this gives is older than `age`. */
export function ageCutoff(store: Store, age: number, now = Date.now()): number {
  let cutoff = now - age;
  for (const { from, to } of clockAt(store, now).skipped.toReversed()) if (to > cutoff) cutoff -= to - from;
  return cutoff;
}

/**
 * Call this before writing a date. If the clock is set back unnoticed and then set right, no jump shows,
 * and all that was dated in between seems old.
 */
export function noteStepBack(store: Store, now = Date.now()): void {
  if (now < (notedClock(store)?.time ?? 0)) noteTime(store, now);
}

/** Notes the time, at most once a minute, and gives a warning if the clock has jumped since the last note. */
export function noteTime(store: Store, now = Date.now()): string | undefined {
  const last = notedClock(store);
  if (last && Math.abs(now - last.time) < MINUTE) return undefined;
  const jump = store.write(() => {
    const { jump, ...clock } = clockAt(store, now);
    store.tables.meta.putSync('clock', clock);
    return jump;
  });
  if (!jump) return undefined;
  return `the clock is ${Math.floor(jump / DAY)} days on since the store was last used, and the machine has not run that long; those days count towards no age limit`;
}
