// How names are spelt: which letters a text has, and whether a person would have written it so.

/** For each code unit of the Latin scripts: its base letter or digit in lower case, or 0. */
const PLAIN = Uint8Array.from({ length: 0x180 }, (_, unit) => {
  const base = unit < 0x80 ? String.fromCharCode(unit) : String.fromCharCode(unit).normalize('NFD')[0];
  return /[a-z\d]/i.test(base) ? base.toLowerCase().charCodeAt(0) : 0;
});
const [SPACE, SLASH, AT] = Buffer.from(' /@');
const kept = Buffer.allocUnsafe(16_000);
/** A loop reads a copy of the text far faster than the string. */
const units = new Uint16Array(kept.length);
const bytes = Buffer.from(units.buffer);

/** The Latin letters and digits of a text's start, run together. Mail and web addresses are left out. */
export function lettersOf(text: string): string {
  if (text.length <= kept.length && /^[a-zA-Z\d]*$/.test(text)) return text.toLowerCase();
  let length = 0;
  let wordStart = 0;
  let isAddress = false;
  const end = bytes.write(text, 'utf16le') / 2;
  for (let at = 0; at < end; at++) {
    const unit = units[at];
    const letter = unit < PLAIN.length ? PLAIN[unit] : 0;
    if (letter !== 0) {
      if (!isAddress) kept[length++] = letter;
    } else if (unit <= SPACE) {
      wordStart = length;
      isAddress = false;
    } else if (unit === AT || (unit === SLASH && at + 1 < end && units[at + 1] === SLASH)) {
      length = wordStart;
      isAddress = true;
    }
  }
  return kept.toString('latin1', 0, length);
}

const UNSPEAKABLE = /[bcdfghjklmnpqrstvwxz]{6}|q[bcdf-hj-np-tv-z]|[jxzv][bcdfgjkmnpqvwxz]{2}/i;
const JUMBLED = /[a-z][A-Z]{2}[a-z]{2}|[A-Z][a-z][A-Z][a-z]?[A-Z]|[a-z]\d+[a-zA-Z]+\d/;

/** Capitals and digits are mixed into it as only a program would mix them, and it is no hexadecimal id. */
export function isJumbled(word: string): boolean {
  return word.length > 4 && JUMBLED.test(word) && !/^[\da-f]+$/.test(word);
}

export function looksRandom(word: string): boolean {
  return UNSPEAKABLE.test(word) || isJumbled(word);
}

const DISGUISES = [
  // Mathematical, small-capital and enclosed letters, and the phonetic ones that no language is written in.
  /[\u{1d400}-\u{1d7ff}\u1d00-\u1d2b\u0251\u0261\u0262\u026a\u0274\u027e\u0280\u028f\u0299\u029c\u029f\u24b6-\u24e9\u{1f130}-\u{1f189}]/u,
  // A Greek or Cyrillic letter inside a Latin word.
  /[a-zA-Z]{2}[\u0370-\u052f]|[\u0370-\u052f][a-zA-Z]{2}/,
  // An invisible character inside one.
  /[a-zA-Z][\u034f\u200b-\u200f\u2060-\u2064\ufeff]{1,9}[a-zA-Z]/,
];

export function isDisguised(text: string): boolean {
  return /[^\0-\xff]/.test(text) && DISGUISES.some((disguise) => disguise.test(text));
}

/** A capital I stands for an l, as in `PayPaI`, or an l for an I, as in `lmportant`. */
export function swapsIAndL(text: string): boolean {
  return /[a-z]{2}I(?:[aeiouy][a-z]*|s?)\b|\bl[mn][a-z]{3}/.test(text);
}

/** An address such as `root`, as cron and other local programs write it. */
export function isLocalName(address: string): boolean {
  return /^[a-z][\w-]{0,15}$/.test(address);
}
