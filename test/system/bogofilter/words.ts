// A small wordlist, and messages that both programs split into the same words, so that both can be held
// to the same digits.
const SPAMMY = ['winner', 'lottery', 'prize', 'claim', 'jackpot', 'casino'];
const HAMMY = ['minutes', 'agenda', 'patch', 'review', 'lunch', 'compiler'];

export const DUMP = [
  '.ENCODING 2 0',
  '.MSG_COUNT 200 300',
  ...SPAMMY.map((word, at) => `${word} ${150 - 10 * at} ${1 + at}`),
  ...HAMMY.map((word, at) => `${word} ${1 + at} ${250 - 10 * at}`),
  'perhaps 70 50',
  '',
].join('\n');

const message = (body) => `From: ann@example.org\nSubject: note\n\n${body}\n`;

export const SPAM = message(SPAMMY.join(' '));
export const HAM = message(HAMMY.join(' '));
export const FAINT_HAM = message('agenda');
export const UNSURE = message('winner perhaps minutes');
export const MBOX = [SPAM, UNSURE, HAM]
  .map((text) => `From ann Mon Jan  1 00:00:00 2024\n${text}\n`)
  .join('');
