// What a postmaster is told of the model's expected rates and of wrong labels.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { spamAssassinCorpus } from '../../../scripts/corpus.ts';
import { BIN, bogogate, configFile } from '../../support/bogogate.ts';
import { clear, clearFolder, folderOf, run, trainedData } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { startPostfix } from '../../support/postfix.ts';
import { startSite, until } from '../../support/review-site.ts';
import { freePort, scratch } from '../../support/scratch.ts';

const statusOf = async (data, ...flags) => (await run(data, 'status', '--json', ...flags)).json()[0];
const suspectsOf = async (data) => (await run(data, 'suspects', '--json')).json();

/** Runs a printed command in a shell, as if it were pasted. */
function paste(data, command) {
  const script = `bogogate() { "$NODE" "$BIN" --data "$DATA" "$@"; }; ${command}`;
  const env = { ...process.env, NODE: process.execPath, BIN, DATA: data };
  return execFileSync('sh', ['-c', script], { env, encoding: 'utf8' });
}

async function daemonOn(data) {
  const listen = `127.0.0.1:${await freePort()}`;
  const site = await startSite({ data, config: { metrics: { listen } } });
  async function get(path) {
    const response = await fetch(`http://${listen}/${path}`);
    expect(response.status).toBe(200);
    return response.text();
  }
  const warnings = () => site.daemon.log.filter(({ level }) => level === 'warn');
  return { ...site, get, warnings };
}

/** Trains both sorts of mail under both labels, so that nothing tells spam from ham. */
function muddle(data, count = 200) {
  const both = (first) => [clearFolder('spam', count, first), clearFolder('ham', count, first)];
  return run(data, 'train', '--source', 'all', '--spam', ...both(1000), '--ham', ...both(5000));
}

test('one user files 140 good messages as spam: catch holds, and that user is named', async () => {
  const data = scratch();
  const corpus = spamAssassinCorpus();
  const [trained, rest] = [0, 1].map((half) => corpus.filter((_, at) => at % 2 === half));
  const folder = (files, label) =>
    folderOf(files.filter((file) => file.label === label).map(({ path }) => readFileSync(path)));
  for (let user = 0; user < 8; user++) {
    const own = trained.filter((_, at) => at % 8 === user);
    await run(
      data,
      'train',
      '--user',
      `u${user}`,
      '--spam',
      folder(own, 'spam'),
      '--ham',
      folder(own, 'ham'),
    );
  }
  const newSpam = folder(rest, 'spam');
  async function caught() {
    const verdicts = (await run(data, 'classify', '--json', newSpam)).json();
    return verdicts.filter(({ verdict }) => verdict === 'Spam').length / verdicts.length;
  }
  const [before, caughtBefore] = [await statusOf(data), await caught()];
  expect(before.health.warnings).toEqual([]);
  expect(caughtBefore).toBeGreaterThan(0.85);
  expect(Math.abs(before.health.expected.caught - caughtBefore)).toBeLessThan(0.1);
  const { daemon, api, get, warnings } = await daemonOn(data);
  expect(await get('health')).toBe('ok\n');

  const good = rest.filter(({ label }, at) => label === 'ham' && at % 14 === 0).slice(0, 140);
  const { stderr } = await run(data, 'train', '--user', 'ivy', '--spam', folder(good, 'ham'));
  expect(await caught()).toBeGreaterThan(caughtBefore - 0.03);
  const command = "bogogate forget --labeller 'user ivy' --label spam";
  const logged = await daemon.logged(({ kind }) => kind === 'labeller');
  const { status } = await api('overview');
  for (const text of [stderr, logged.msg, await get('health'), (await run(data, 'status')).stdout]) {
    expect(text).toContain('the spam labels of user ivy look wrong');
    expect(text).toContain(command);
  }
  expect(status.health.warnings).toMatchObject([{ kind: 'labeller', command }]);
  const metrics = await get('metrics');
  expect(metrics).toMatch(/^bogogate_doubted_labels\{labeller="user ivy",label="spam"\} 1\d\d$/m);
  expect(metrics).toContain(`bogogate_expected_catch_ratio ${status.health.expected.caught}\n`);
  expect((await suspectsOf(data)).filter(({ labeller }) => labeller === 'user ivy').length).toBeGreaterThan(
    120,
  );

  await run(data, 'rebuild');
  paste(data, command);
  await daemon.logged(({ msg }) => msg === 'no longer so: the spam labels of user ivy look wrong');
  expect(warnings()).toHaveLength(1);
  expect(await get('health')).toBe('ok\n');
  expect(await get('metrics')).not.toContain('user ivy');
  expect(await statusOf(data)).toMatchObject({ examples: before.examples, health: { warnings: [] } });
}, 300_000);

test.for([
  ['user', ['--user', "-o'neil $HOME"], ['--user', 'ann']],
  ['source', [], ['--user', 'ann']],
])('the command for a %s takes back only their labels of that class', async ([, careless, other]) => {
  const data = await trainedData();
  const train = (who, ...paths) => run(data, 'train', '--source', 'shared box', ...who, ...paths);
  await train(other, '--spam', clearFolder('spam', 7, 300));
  await train(careless, '--spam', clearFolder('ham', 30, 400), '--ham', clearFolder('ham', 5, 500));
  const [{ command }] = (await statusOf(data)).health.warnings;
  expect(paste(data, command)).toContain('Forgot 30 messages.');
  expect(await statusOf(data)).toMatchObject({ examples: { spam: 207, ham: 205 }, health: { warnings: [] } });
  expect((await bogogate(['--data', data, 'forget', '--label', 'spam'])).stderr).toContain(
    'nothing to forget',
  );
});

test('a collapse is reported with the earlier figures, until the run is taken back', async () => {
  const data = await trainedData();
  const { daemon, get, warnings } = await daemonOn(data);
  const said =
    /catch rate has collapsed.*the last good fit, on .*, had .* of 200 spam.*forget --run [0-9a-f]{8}/s;
  // Enough mail for the head start to make the fit.
  expect((await muddle(data, 400)).stderr).toMatch(said);
  expect((await daemon.logged(({ kind }) => kind === 'fallen')).msg).toMatch(said);
  expect((await run(data, 'rebuild')).stderr).toMatch(said);
  expect((await run(data, 'status')).stdout).toMatch(said);
  expect(await get('health')).toMatch(/^ok, but the expected catch rate has collapsed/);
  expect(await get('metrics')).toContain('bogogate_model_collapsed 1');

  await run(data, 'train', '--ham', clearFolder('ham', 3, 300));
  const [{ command }] = (await statusOf(data)).health.warnings;
  expect(paste(data, command)).toContain('Forgot 1,600 messages.');
  await until(async () => (await get('health')) === 'ok\n');
  expect(warnings().filter(({ kind }) => kind === 'fallen')).toHaveLength(1);
});

test('a collapse that no run caused does not offer to take back the good training', async () => {
  const data = await trainedData();
  const both = (first) => [clearFolder('spam', 200, first), clearFolder('ham', 200, first)];
  await run(data, 'bogofilter', '-s', '-B', ...both(1000));
  await run(data, 'bogofilter', '-n', '-B', ...both(5000));
  await run(data, 'rebuild');
  const { warnings } = (await statusOf(data)).health;
  expect(warnings.find(({ kind }) => kind === 'fallen').command).toBe('bogogate suspects');
});

test('a user whose labels are mostly right is named, with no command that erases them all', async () => {
  const data = await trainedData();
  await run(
    data,
    'train',
    '--user',
    'ivy',
    '--spam',
    clearFolder('spam', 30, 400),
    clearFolder('ham', 14, 400),
  );
  expect((await statusOf(data)).health.warnings).toMatchObject([
    { kind: 'labeller', command: 'bogogate suspects' },
  ]);
});

test('a bad model is reported with no earlier fit, and a fall can be accepted', async () => {
  const said = /expected to miss most spam.*bogogate suspects/;
  expect((await muddle(scratch())).stderr).toMatch(said);
  const data = await trainedData();
  expect((await muddle(data)).stderr).toContain('has collapsed');
  const { stderr } = await run(data, 'rebuild', '--accept');
  expect(stderr).not.toContain('has collapsed');
});

test('rates come with their sample, and only for the scorer and cutoff that they were measured at', async () => {
  const data = scratch();
  await run(data, 'train', '--spam', clearFolder('spam', 7), '--ham', clearFolder('ham', 39));
  expect((await statusOf(data)).health.expected).toBeUndefined();
  await run(data, 'train', '--spam', clearFolder('spam', 39));
  expect((await run(data, 'status')).stdout).toMatch(/ham as Spam +probably under 7.4% \(0 of 39 ham\)/);
  for (const [scoring, why] of [
    [{ scorer: 'fisher' }, 'the scorer fisher does not measure them'],
    [{ spam_cutoff: 0.6 }, 'fixes the Spam cutoff'],
    [{ ham_cutoff: 1 }, 'fixes the Spam cutoff'],
  ]) {
    const { health } = await statusOf(data, '--config', configFile({ scoring }));
    expect(health.expected).toBeUndefined();
    expect(health.summary).toEqual([['Expected rates', expect.stringContaining(why)]]);
  }
  const lowHam = configFile({ scoring: { ham_cutoff: 0.01 } });
  expect((await statusOf(data, '--config', lowHam)).health.expected.tested).toEqual({ spam: 39, ham: 39 });
});

test('suspect labels are listed until they are corrected, confirmed or forgotten', async () => {
  const data = await trainedData();
  const wrong = [
    clear('ham', 300),
    clear('ham', 301),
    clear('ham', 302).replace('Subject: ', 'Subject: \x1b'),
  ];
  await run(data, 'train', '--user', 'ivy', '--spam', folderOf(wrong));
  const suspects = await suspectsOf(data);
  expect(suspects).toMatchObject(
    wrong.map(() => ({ label: 'spam', labeller: 'user ivy', from: 'carol@work.example' })),
  );
  expect(suspects[0].spamicity).toBeLessThan(0.5);
  const { stdout } = await run(data, 'suspects');
  expect(stdout).toMatch(new RegExp(`${suspects[0].id} +spam .*user ivy`));
  expect(stdout).not.toContain('\x1b');

  const [corrected, confirmed, forgotten] = suspects.map(({ id }) => id);
  await run(data, 'suspects', 'label', corrected, 'ham');
  await run(data, 'suspects', 'label', confirmed, 'spam');
  expect(await suspectsOf(data)).toMatchObject([{ id: forgotten }]);
  await run(data, 'forget', forgotten);
  expect(await suspectsOf(data)).toEqual([]);
  expect((await statusOf(data)).examples).toEqual({ spam: 201, ham: 201 });
  const again = await bogogate(['--data', data, 'suspects', 'label', forgotten, 'ham']);
  expect(again).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not the id of a trained message'),
  });
});

describeWith(['postfix', 'root'], 'check', () => {
  test('gives the rates, and warns of a labeller and of a collapse', async () => {
    const postfix = await startPostfix({ options: null });
    const data = await trainedData();
    const check = async () => (await bogogate(['check', '--postfix', postfix.config, '--data', data])).stdout;
    await run(data, 'train', '--user', 'ann', '--spam', clearFolder('spam', 15, 400));
    await run(data, 'train', '--user', 'ivy', '--spam', clearFolder('ham', 30, 400));
    expect(await check()).toMatch(
      /Expected catch .* of 2\d\d spam.*warning: the spam labels of user ivy.*forget --labeller 'user ivy'/s,
    );
    await muddle(data);
    expect(await check()).toContain('warning: the expected catch rate has collapsed');
  });
});
