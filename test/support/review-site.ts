// A running daemon with its review page, and mail of our own making to fill its queue.
import { vi } from 'vitest';
import { readMessage } from '../../src/message/reader.ts';
import { mail, run } from './mail.ts';
import { proxied } from './proxied.ts';
import { startRecorder } from './recorder.ts';
import { freePort } from './scratch.ts';

const NAMES = 'Ann Ben Carla Dev Elif Femi Greta Hugo Ines Jon Kai Lena'.split(' ');

export const PARCEL_TEXT = `We tried to deliver your parcel on Tuesday morning, but nobody answered and the house number
looked wrong, so our driver took it back to the depot. Please confirm your street address today, choose another
delivery window, and settle the small handling charge, otherwise everything will be returned to its sender.`;

/** The `n`th copy of one campaign. */
export function parcel(n, { link = 'https://parcel-desk.example/go', ...rest } = {}) {
  const body = `Hello ${NAMES[n % NAMES.length]}, item ${n}.\r\n${PARCEL_TEXT}\r\n${link}`;
  return mail({ from: 'notice@parcel-desk.example', subject: 'Your parcel is waiting', body, ...rest });
}

/** A mailing under a name that has nothing to do with its domain. */
export function phish(name) {
  return mail({
    from: `"${name}" <desk@mailer.example>`,
    subject: 'Urgent: claim your bonus',
    headers: 'Content-Type: text/html; charset=utf-8\r\n',
    body: '<p>Winner! Claim your prize <a href="https://www.mailer.example/go">here</a>, by urgent transfer.</p>',
  });
}

export const LETTER = mail({
  from: 'Marta <marta@studio.example>',
  subject: 'Sketches for the garden',
  body: 'Here are three ideas about where those apple trees could stand.',
});

export const readingOf = (message) => readMessage(Buffer.from(message));

export const until = (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 25 });

/** Without `data`, the filter is untrained, so all mail is Unsure. Releases arrive at `released`. */
export async function startSite({ config = {}, data, answer } = {}) {
  const [port, released] = [await freePort(), await startRecorder({ answer })];
  const site = await proxied({
    args: ['--web', `127.0.0.1:${port}`],
    config: { quarantine: { release: released.address }, ...config },
    ...(data ? { data } : {}),
  });
  const link = (await run(site.data, 'link')).stdout.trim();
  const secret = link.split('#secret=')[1];
  const origin = `http://127.0.0.1:${port}`;

  async function api(path, body) {
    const response = await fetch(`${origin}/api/${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { Authorization: `Bearer ${secret}` },
      body: JSON.stringify(body),
    });
    return { ...(await response.json()), code: response.status };
  }

  /** Sends mail that will be Unsure, and waits until the page has it. */
  async function queue(messages, envelope) {
    for (const message of messages) await site.send(message, envelope);
    const { fingerprint } = readingOf(messages.at(-1));
    await until(async () => {
      const { groups, work } = await api('queue?limit=1000');
      return work.reading === 0 && groups.some(({ ids }) => ids.includes(fingerprint));
    });
  }

  return { ...site, webPort: port, origin, link, secret, released, api, queue };
}
