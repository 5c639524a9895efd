import { expect, test } from 'vitest';
import { bogogate, configFile, serve } from '../../support/bogogate.ts';
import { describeWith } from '../../support/needs.ts';
import { startPostfix } from '../../support/postfix.ts';
import { scratch } from '../../support/scratch.ts';
import { movedSnippet } from '../postfix/snippets.ts';

async function site(placement, edit = (master) => master) {
  const { master, settings } = await movedSnippet(placement);
  const postfix = await startPostfix({ master: edit(master), options: null });
  const options = ['--config', configFile(settings), '--data', scratch()];
  return {
    postfix,
    start: () => serve([], { config: settings }),
    check: () => bogogate(['check', '--postfix', postfix.config, ...options]),
    status: (...flags) => bogogate(['status', ...flags, ...options]),
  };
}

async function expectBothSay({ check, status }, pattern) {
  const [checked, shown] = await Promise.all([check(), status()]);
  expect(checked).toMatchObject({ code: 1, stdout: expect.stringMatching(pattern) });
  expect(shown.stdout).toMatch(pattern);
}

describeWith(['postfix', 'root'], 'check and status', () => {
  test.concurrent.for([
    ['milter', /ECONNREFUSED.*Postfix defers all incoming mail/],
    ['proxy_filter', /ECONNREFUSED.*Postfix defers all incoming mail/],
    ['content_filter', /ECONNREFUSED.*waits in Postfix's queue/],
    ['front', /ECONNREFUSED.*No mail comes in/],
  ])('say what becomes of mail while the daemon is down (%s)', async ([placement, effect]) => {
    const { start, check, status } = await site(placement);
    await expectBothSay({ check, status }, effect);
    expect((await status('--json')).json()[0].listeners[0].effect).toBeTypeOf('string');
    await start();
    expect(await check()).toMatchObject({ code: 0, stdout: expect.stringContaining('No faults found') });
    expect((await status()).stdout).not.toContain('does not answer');
  });

  test.concurrent('tell of a daemon that hangs', async () => {
    const wired = await site('milter');
    (await wired.start()).child.kill('SIGSTOP');
    await expectBothSay(wired, /silent for 5 s/);
  });

  test.concurrent('tell of a next hop that is down', async () => {
    const wired = await site('front');
    await Promise.all([wired.start(), wired.postfix.stop()]);
    await expectBothSay(wired, /bogogate defers all incoming mail/);
  });

  test.concurrent("follow the milter's default action, where they can read it", async () => {
    const { check } = await site('milter', (master) => master.replace('=tempfail', '=accept'));
    expect((await check()).stdout).toContain('lets all incoming mail in unfiltered');
  });
});
