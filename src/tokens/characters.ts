// What role each UTF-16 code unit can play in a word, and the plain spelling of a disguised word.
// For ASCII the roles are bogofilter's, so that its wordlists match our tokens.

/** It can start a word. */
export const FIRST = 1;
/** It can stand inside a word. */
export const INNER = 2;
/** It can end a word. */
export const LAST = 4;
/** It starts an amount of money or an IPv4 address. */
export const NUMERIC = 8;
/** It belongs to a script that is written without spaces. */
export const UNSPACED = 16;
/** A word that holds it may be in disguise. */
export const SUSPECT = 32;
/** A pictograph or other sign that is a token by itself. */
export const SIGN = 64;
/** Its role has not been worked out yet. */
const UNKNOWN = 128;

const LETTER = FIRST | INNER | LAST;

// Cyrillic, Greek and other letters that common fonts draw like the Latin letter below them.
const FOREIGN = 'аеорсухіјѕԁһԛԝӏкпгАВЕКМНОРСТХУІЈЅԚԜοναικρτυχεΑΒΕΖΗΙΚΜΝΟΡΤΥΧօսոɑɡı';
const LATIN = 'aeopcyxijsdhqwlknrABEKMHOPCTXYIJSQWovaikptuxeABEZHIKMNOPTYXounagi';
const LOOK_ALIKE = new RegExp(`[${FOREIGN}]`, 'g');
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;

const ROLES = new Uint8Array(0x10000).fill(UNKNOWN, 0x80);
for (let unit = 0; unit < 0x80; unit++) ROLES[unit] = asciiRole(String.fromCharCode(unit));

function asciiRole(character: string): number {
  if (/[a-z]/i.test(character)) return LETTER;
  if (/\d/.test(character)) return INNER | LAST | NUMERIC;
  if (character === '!') return INNER | LAST;
  if (character === '$') return NUMERIC;
  return "._~'`-".includes(character) ? INNER : 0;
}

// Unicode classes are slow to load, so they stand where ASCII mail does not reach them.
function isUnspaced(character: string): boolean {
  return /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Mymr}]/u.test(character);
}

function wideRole(character: string): number {
  // Styled letters and emoji lie beyond the first plane; the suspect word is sorted out as a whole.
  if (/\p{Cs}/u.test(character)) return LETTER | SUSPECT;
  if (character.search(INVISIBLE) === 0) return INNER | SUSPECT;
  const plain = character.normalize('NFKC');
  if (/[\p{L}\p{M}]/u.test(character)) {
    if (isUnspaced(character)) return UNSPACED;
    return plain !== character || FOREIGN.includes(character) || /\p{M}/u.test(character)
      ? LETTER | SUSPECT
      : LETTER;
  }
  if (/^[a-z\d]$/i.test(plain)) return LETTER | SUSPECT;
  if (character === '’') return INNER;
  return /[\p{So}\p{Sc}]/u.test(character) ? SIGN : 0;
}

export function roleOf(unit: number): number {
  const role = ROLES[unit];
  if (role !== UNKNOWN) return role;
  ROLES[unit] = wideRole(String.fromCharCode(unit));
  return ROLES[unit];
}

function inLatin(word: string): string {
  if (!/[a-z]/i.test(word) || word.search(LOOK_ALIKE) < 0) return word;
  const latin = word.replace(LOOK_ALIKE, (letter) => LATIN[FOREIGN.indexOf(letter)]);
  return /^\p{sc=Latin}*$/u.test(latin) ? latin : word;
}

/** Text as a reader sees it: no invisible or styled characters, and no foreign letters posing as Latin. */
export function undisguise(text: string): string {
  if (!/[^\t-~]/.test(text)) return text;
  const plain = text.replace(INVISIBLE, '').normalize('NFKC');
  return plain.search(LOOK_ALIKE) < 0 ? plain : plain.replace(/[\p{L}\p{M}]+/gu, inLatin);
}
