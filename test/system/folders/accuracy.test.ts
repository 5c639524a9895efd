import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { spamAssassinCorpus } from '../../../scripts/corpus.ts';
import { rankError, ranked } from '../../../src/lab/metrics.ts';
import { DOVECOT } from '../../support/dovecot.ts';
import { folderOf, run } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { scratch } from '../../support/scratch.ts';
import { startMailServer } from './mail-server.ts';

const TRAINING_STRIDE = 12;

/** As a client would send it: without the mbox line. */
function asSent({ path }) {
  return Buffer.from(readFileSync(path, 'latin1').replace(/^From .*\n/, ''), 'latin1');
}

describeWith(['postfix', ...DOVECOT], "spam from the quarantine and ham from Dovecot's folders", () => {
  test('train as well as the raw messages do', async () => {
    const corpus = spamAssassinCorpus();
    const training = corpus.filter((_, at) => at % TRAINING_STRIDE === 0);
    const live = corpus.filter((_, at) => at % TRAINING_STRIDE !== 0 && at % 2 === 1);
    const [spam, ham] = ['spam', 'ham'].map((own) =>
      training.filter(({ label }) => label === own).map(asSent),
    );

    // The daemon knows the raw messages, so it holds all of the spam and delivers all of the ham.
    const raw = scratch();
    await run(raw, 'train', '--spam', folderOf(spam), '--ham', folderOf(ham));
    const { dovecot, postfix, send } = await startMailServer(
      () => ({ actions: { spam: 'quarantine' } }),
      raw,
    );
    for (const message of [...spam, ...ham]) expect(await send(message, 'alice')).toMatch(/^250/);
    await postfix.drained();
    await dovecot.as('alice', 'INBOX', (client) => client.messageMove('1:*', 'Archive'));

    const delivered = scratch();
    await run(delivered, 'train', '--spam', join(raw, 'quarantine'));
    await run(delivered, 'train', '--sync', '--ham', join(dovecot.homes, 'alice/Maildir/.Archive'));

    const liveFolder = folderOf(live.map(asSent));
    async function measure(data) {
      const { examples } = (await run(data, 'status', '--json')).json()[0];
      const verdicts = (await run(data, 'classify', '--json', liveFolder)).json();
      const outcomes = verdicts.map(({ verdict, spamicity }, at) => ({
        label: live[at].label,
        verdict,
        spamicity,
      }));
      const right = outcomes.filter(({ label, verdict }) => verdict.toLowerCase() === label).length;
      return { examples, right: right / live.length, rankError: rankError(ranked(outcomes)) };
    }
    const [fromRaw, fromDelivered] = [await measure(raw), await measure(delivered)];
    expect(fromDelivered.examples).toEqual(fromRaw.examples);
    expect(fromRaw.rankError).toBeLessThan(0.02);
    expect(fromDelivered.rankError).toBeLessThanOrEqual(fromRaw.rankError * 1.1);
    expect(fromDelivered.right).toBeGreaterThanOrEqual(fromRaw.right - 0.01);
  });
});
