// The pieces that the schema is made of. A message here finishes the sentence "KEY must be …".
import { isIP } from 'node:net';
import * as v from 'valibot';
import { type Address, parseAddress } from '../net/address.ts';

type Described<S extends v.GenericSchema> = v.GenericSchema<v.InferInput<S>, v.InferOutput<S>>;

function describe<S extends v.GenericSchema>(schema: S, description: string): Described<S> {
  return v.pipe(schema, v.description(description));
}

/** A setting with a default. The description is its entry in the reference page. */
export function setting<S extends v.GenericSchema>(
  schema: S,
  fallback: v.InferInput<S>,
  description: string,
): v.OptionalSchema<Described<S>, () => v.InferInput<S>> {
  return v.optional(describe(schema, description), () => fallback);
}

/** A setting with no fixed default. */
export function unset<S extends v.GenericSchema>(
  schema: S,
  description: string,
): v.OptionalSchema<Described<S>, undefined> {
  return v.optional(describe(schema, description));
}

/** A TOML table, which may be left out. */
export function section<E extends v.ObjectEntries>(
  entries: E,
  description: string,
): v.GenericSchema<unknown, v.InferOutput<v.StrictObjectSchema<E, undefined>>> {
  return v.optional(describe(v.strictObject(entries), description), {} as never) as never;
}

export const text = v.pipe(v.string('text in quotes'), v.nonEmpty('text that is not empty'));

export function textThat(test: (value: string) => boolean, message: string): v.GenericSchema<string> {
  return v.pipe(v.string(message), v.check(test, message));
}

export function matching(pattern: RegExp, message: string): v.GenericSchema<string> {
  return textThat((value) => pattern.test(value), message);
}

export const flag = v.boolean('true or false');

export function list<S extends v.GenericSchema>(item: S): v.ArraySchema<S, string> {
  return v.array(item, 'a list in square brackets');
}

export function oneOf<const T extends readonly string[]>(choices: T): v.PicklistSchema<T, string> {
  return v.picklist(choices, `one of ${choices.map((choice) => `"${choice}"`).join(', ')}`);
}

export function whole(least: number): v.GenericSchema<number> {
  const message = `a whole number of ${least} or more`;
  return v.pipe(v.number(message), v.integer(message), v.minValue(least, message));
}

// Node's timers overflow at 24 days, and then fire at once.
export const seconds = v.pipe(whole(1), v.maxValue(86_400, 'at most 86400, which is a day'));

export function between(least: number, most: number): v.GenericSchema<number> {
  const message = `a number from ${least} to ${most}`;
  return v.pipe(v.number(message), v.minValue(least, message), v.maxValue(most, message));
}

function isNetwork(value: string): boolean {
  // This is a default value. Without the shortcut, every command would compile Node's long IPv6 pattern.
  if (value === '::1') return true;
  const [, host = '', prefix = '0'] = /^([^/%]+)(?:\/(\d+))?$/.exec(value) ?? [];
  return isIP(host) !== 0 && Number(prefix) <= (isIP(host) === 4 ? 32 : 128);
}

export const network = textThat(
  isNetwork,
  'an address or a network, such as "192.0.2.0/24" or "2001:db8::/32"',
);

export const address: v.GenericSchema<string, Address> = v.pipe(
  textThat((value) => parseAddress(value) !== undefined, '"host:port" or the path of a socket'),
  v.transform((value) => parseAddress(value) as Address),
);
