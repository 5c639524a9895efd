import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { GLANCE_MS } from '../../../src/cli/review/session.ts';
import { BIN, bogogate, configFile } from '../../support/bogogate.ts';
import { mail, run, trainedData } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { LETTER, parcel, phish, startSite, until } from '../../support/review-site.ts';

/** Runs `review` in a pseudo-terminal. `type` sends keys, and waits for a new screen with the text. */
function startReview(...args) {
  const command = [process.execPath, BIN, 'review', ...args].map((word) => `'${word}'`).join(' ');
  const child = spawn('script', ['-qec', command, '/dev/null']);
  const ended = once(child, 'close');
  onTestFinished(() => child.kill());
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (chunk) => {
    output += chunk;
  });
  async function type(keys, awaited) {
    const from = output.length;
    await sleep(2 * GLANCE_MS);
    child.stdin.write(keys);
    await until(() => stripVTControlCharacters(output.slice(from)).includes(awaited));
  }
  return { type, ended, output: () => output };
}

describeWith(['script'], 'review in a terminal', () => {
  test('labels a group with a key, undoes, leaves a copy out and searches', async () => {
    const site = await startSite();
    await site.queue([parcel(0), parcel(1), parcel(2, { from: 'help@parcel-desk.example' }), LETTER]);
    await site.daemon.stop();
    const { type, ended } = startReview('--data', site.data);
    await type('', '3 near copies');
    await type('h', 'Trained 3 as ham');
    await type('u', 'Undone: ham on 3');
    await type('/garden\r', '1 of 1 groups');
    await type('h', 'nothing to review');
    await type('/\r', '3 near copies');
    await type('vx', '> [ ]');
    await type('s', 'Trained 2 as spam');
    await type('q', 'Trained 2 as spam and 1 as ham');
    expect((await ended)[0]).toBe(0);
    expect((await run(site.data, 'queue', 'list', '--json')).json()).toHaveLength(1);
  });

  test('labels nothing that was not seen, when a key is held down or text is pasted', async () => {
    const site = await startSite();
    await site.queue([parcel(0), LETTER, mail()]);
    const { type, output } = startReview('--data', site.data);
    await type('', '1 of 3 groups');
    await type('sshq', 'as ham in');
    expect(output()).toContain('Trained 1 as spam and 0 as ham');
  });

  test('leads with the reasons', async () => {
    const config = { scoring: { ham_cutoff: 0, spam_cutoff: 1 } };
    const site = await startSite({ data: await trainedData(), config });
    await site.queue([phish('Harbour Bank')]);
    const { type, output } = startReview('--data', site.data, '--config', configFile(config));
    await type('', 'Subject');
    expect(stripVTControlCharacters(output())).toMatch(
      /Why +- .*the name says Harbour Bank.*From +"Harbour/s,
    );
  });

  test('lets no control character from mail through, and offers to release held ham', async () => {
    const config = { actions: { unsure: 'quarantine' }, scoring: { ham_cutoff: 0, spam_cutoff: 1 } };
    const site = await startSite({ data: await trainedData(), config });
    const codes = '\x1b]0;owned\x07\x1b[41m\u009b2J\u202e';
    await site.queue([
      mail({
        from: codes,
        subject: codes,
        body: `${codes} end`,
        headers: 'Content-Type: text/plain; charset=utf-8\r\n',
      }),
    ]);
    const file = configFile({ ...config, quarantine: { release: site.released.address } });
    const { type, output } = startReview('--data', site.data, '--config', file);
    await type('', 'end');
    await type('h', 'Release? (y/n)');
    await type('y', 'Released 1');
    await type('\x03', '1 as ham');
    expect(site.released.messages).toHaveLength(1);
    for (const code of ['\x1b]', '\x07', '\x1b[41m', '\u009b', '\u202e'])
      expect(output()).not.toContain(code);
    expect(output()).toContain('\x1b[?1049l');
  });
});

test('review without a terminal says what to use', async () => {
  const site = await startSite();
  await site.queue([LETTER]);
  expect(await bogogate(['review', '--data', site.data])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs a terminal'),
  });
});
