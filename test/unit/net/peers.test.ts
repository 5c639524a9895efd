import { expect, test } from 'vitest';
import { memberOf } from '../../../src/net/ip.ts';

test('an address is judged the same whichever came before it', () => {
  const isPeer = memberOf(['192.0.2.0/24', '::1']);
  const addresses = ['198.51.100.1', '192.0.2.1', '192.0.2.1', '198.51.100.1', '198.51.100.1', '::1', '::2'];
  expect(addresses.map(isPeer)).toEqual([false, true, true, false, false, true, false]);
});
