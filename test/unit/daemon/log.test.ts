import { expect, onTestFinished, test, vi } from 'vitest';
import { createLog } from '../../../src/daemon/log.ts';

test('each line has its time to the millisecond, also where the clock is set back', () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const logged = [];
  const log = createLog('info', { write: (line) => logged.push(JSON.parse(line).time) });
  const times = ['00:00.007', '00:00.999', '00:01.000', '00:00.050'].map((time) => `2026-03-01T12:${time}Z`);
  for (const time of times) {
    vi.setSystemTime(time);
    log.info('tick');
  }
  expect(logged).toEqual(times);
});
