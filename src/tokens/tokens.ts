/** The distinct tokens of one example. */
export interface Tokens {
  readonly length: number;
  /** The token as the wordlist spells it: at most 200 bytes of UTF-8, with no white space or control character. */
  text(index: number): string;
}
