import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { serve } from '../../support/bogogate.ts';
import { connectMilter, messageFrames } from '../../support/milter-client.ts';
import { startRecorder } from '../../support/recorder.ts';
import { freePort } from '../../support/scratch.ts';
import { dial } from '../../support/smtp-client.ts';

const CLIENTS = 1000;
const PART = `--b\r\nContent-Type: text/plain\r\n\r\n${'some words, and some more of them\r\n'.repeat(1700)}`;
const MESSAGE = Buffer.from(`Content-Type: multipart/mixed; boundary=b\r\n\r\n${PART.repeat(6)}`);

/** Each sends all of the message but its end, and gives the step that ends it and tells whether it passed. */
const STALL = {
  async smtp(address) {
    const client = await dial(address);
    await client.play(
      'S: 220\nC: EHLO a\nS: 250\nC: MAIL FROM:<>\nS: 250\nC: RCPT TO:<b>\nS: 250\nC: DATA\nS: 354',
    );
    await new Promise((sent) => client.socket.write(MESSAGE, sent));
    return async () => (await client.send('.')).startsWith('250');
  },
  async milter(address) {
    const client = await connectMilter(address);
    await client.steps(messageFrames(MESSAGE, client.options));
    client.flush();
    return async () => (await client.end()).action === 'accept';
  },
};

test.each(Object.keys(STALL))(
  '%s: 1,000 clients that stall in a message take little more than spool.memory_mb',
  async (way) => {
    const address = `127.0.0.1:${await freePort()}`;
    const hop = await startRecorder();
    const daemon = await serve([`--${way}`, address, '--upstream', hop.address], {
      config: { spool: { memory_mb: 16 } },
    });
    const megabytes = (field) =>
      Number(
        new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${daemon.child.pid}/status`, 'utf8'))[1],
      ) / 1024;
    const before = megabytes('VmRSS');

    const endings = [];
    while (endings.length < CLIENTS) {
      endings.push(await STALL[way](address));
      // Big mail moves in turn, so the daemon has read the others by the time that it answers this.
      if (endings.length % 50 === 0) expect(await (await STALL[way](address))()).toBe(true);
    }
    // The messages come to 340 MB.
    expect(megabytes('VmHWM') - before).toBeLessThan(160);
    expect(await Promise.all(endings.slice(-20).map((end) => end()))).not.toContain(false);
    await daemon.stop('SIGKILL');
  },
);
