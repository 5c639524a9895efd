// Times and scores, in few characters.
import { DAY, HOUR, MINUTE } from '../../time.ts';

export function ago(time: number): string {
  const passed = Date.now() - time;
  if (passed < MINUTE) return 'now';
  if (passed < HOUR) return `${Math.floor(passed / MINUTE)} min`;
  return passed < DAY ? `${Math.floor(passed / HOUR)} h` : `${Math.floor(passed / DAY)} d`;
}

export function fullTime(time: number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}

export function score(spamicity: number): string {
  return spamicity.toFixed(2);
}
