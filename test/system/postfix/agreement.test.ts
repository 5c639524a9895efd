import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { spamAssassinCorpus } from '../../../scripts/corpus.ts';
import { serve } from '../../support/bogogate.ts';
import { connectMilter } from '../../support/milter-client.ts';
import { startRecorder } from '../../support/recorder.ts';
import { freePort } from '../../support/scratch.ts';
import { dial } from '../../support/smtp-client.ts';
import { classify, trainedStore } from './trained.ts';

test('milter, proxy and classify give 99% of the corpus the same band', async () => {
  const data = await trainedStore();
  const paths = spamAssassinCorpus().map(({ path }) => path);
  const classified = new Map((await classify(data, paths)).map(({ name, verdict }) => [name, verdict]));

  const recorder = await startRecorder();
  const [smtp, milter] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  await serve(['--smtp', smtp, '--upstream', recorder.address, '--milter', milter], { data });
  const mta = await connectMilter(milter);
  const client = await dial(smtp);
  await client.read();
  await client.send('EHLO far.test');

  const differing = [];
  for (const path of paths) {
    const message = readFileSync(path);
    const [{ header }] = await Promise.all([mta.send(message), client.mail(message)]);
    const relayed = recorder.messages.pop().data.toString('latin1');
    const bands = [classified.get(path), header.split(',')[0], /^X-Bogosity: (\w+)/m.exec(relayed)[1]];
    if (new Set(bands).size > 1) differing.push(`${path}: ${bands}`);
  }
  console.info(
    `${paths.length - differing.length} of ${paths.length} messages get the same band on all three ways`,
  );
  expect(new Set(classified.values())).toEqual(new Set(['Ham', 'Spam', 'Unsure']));
  expect(differing.length, differing.join('\n')).toBeLessThanOrEqual(paths.length / 100);
});
