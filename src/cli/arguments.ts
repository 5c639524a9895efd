// What commands share in reading their arguments.
import { InvalidArgumentError } from 'commander';
import { type Address, parseAddress } from '../net/address.ts';

export function addressArgument(text: string): Address {
  const address = parseAddress(text);
  if (!address)
    throw new InvalidArgumentError('Give host:port, such as 127.0.0.1:10025, or the path of a socket.');
  return address;
}

export function countArgument(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

export function countFrom(least: number, most: number): (text: string) => number {
  return (text) => {
    const count = countArgument(text);
    if (count < least || count > most)
      throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
    return count;
  };
}
