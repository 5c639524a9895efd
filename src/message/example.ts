// What scoring reads of a message. The ledger and the queue store examples as they stand here, so a
// change to these types is a change to the store's format.

export type Label = 'spam' | 'ham';

/** A header field: its name as written, and its value unfolded, with encoded words decoded. */
export type Field = [name: string, value: string];

/**
 * One leaf of the MIME tree, or an attached message, whose own leaves follow it. A text past the cap gives
 * two parts: its start and its end.
 */
export interface Part {
  /** The media type in lower case, such as `text/html`. */
  type: string;
  /** The file name, or '' where it has none. */
  name: string;
  /** The declared charset and transfer encoding in lower case, or ''. */
  charset: string;
  encoding: string;
  /**
   * The decoded content of a text part, with LF line ends, up to the cap; HTML stays markup. For an
   * attached message, its sender and subject. Otherwise ''.
   */
  text: string;
}

/** What is known of a message beyond its text, such as who is proven to have sent it, by name. */
export type Signals = Record<string, string | number | boolean>;

export interface Example {
  /** The message's own header fields, in order. */
  fields: Field[];
  parts: Part[];
  /** Left out where there are none. */
  signals?: Signals;
}

/** An example with the identity of the message that it came from. */
export interface Reading {
  /** 32 hex digits, the same for every copy of a message. */
  fingerprint: string;
  example: Example;
}

export function withSignals(example: Example, signals: Signals): Example {
  return Object.keys(signals).length > 0 ? { ...example, signals } : example;
}

/** `name` is given in lower case. */
export function isNamed(field: Field, name: string): boolean {
  return field[0].length === name.length && field[0].toLowerCase() === name;
}

/** The value of the first field of that name, which is given in lower case, or ''. */
export function fieldValue(example: Example, name: string): string {
  return example.fields.find((field) => isNamed(field, name))?.[1] ?? '';
}

/** The length of all its text, which is most of the memory that an example takes. */
export function textLength({ parts }: Example): number {
  return parts.reduce((sum, part) => sum + part.text.length, 0);
}

/** The parts that a mail reader would offer as files. */
export function attachmentsOf(example: Example): Part[] {
  return example.parts.filter(({ name, type }) => name || !type.startsWith('text/'));
}
