// Mail that a filter cannot get all right, for methods that work on its errors.
import { readMessage } from '../../../src/message/reader.ts';
import { seeded } from '../../../src/scoring/random.ts';
import { folderOf, mail } from '../../support/mail.ts';

/** Both classes draw on one vocabulary: spam mostly from its start, and ham from its end. */
export function blurred(label, count, { seed = 1, lean = 1.7 } = {}) {
  const random = seeded(2 * seed + Number(label === 'spam'));
  function word() {
    const place = Math.floor(300 * random() ** lean);
    return `word${label === 'spam' ? place : 299 - place}x`;
  }
  return Array.from({ length: count }, () => mail({ body: Array.from({ length: 25 }, word).join(' ') }));
}

export function blurredPaths(count, options) {
  return ['spam', 'ham'].flatMap((label) => [`--${label}`, folderOf(blurred(label, count, options))]);
}

export function sampleOf(message, label) {
  return { ...readMessage(Buffer.from(message)), name: label, label };
}

export function blurredSamples(count, options) {
  return ['spam', 'ham'].flatMap((label) =>
    blurred(label, count, options).map((one) => sampleOf(one, label)),
  );
}
