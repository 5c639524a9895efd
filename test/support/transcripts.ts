// Plays the transcripts in fixtures/smtp and fixtures/milter. fixtures/README.md gives their form.
import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { parse } from 'smol-toml';
import { expect, onTestFinished } from 'vitest';
import { Refusal } from '../../src/filter/listener.ts';
import { parseAddress } from '../../src/net/address.ts';
import { frame } from './milter-client.ts';
import { recordingMilter } from './milter-harness.ts';
import { answering, proxied } from './smtp-harness.ts';

const FIXTURES = new URL('../../fixtures/', import.meta.url);
const STEP = /^([CSHM]):(?: (.*))?$/gm;

/** libmilter's names, without SMFIC_ and SMFIR_. */
const MILTER_LETTERS = {
  ABORT: 'A',
  BODY: 'B',
  CONNECT: 'C',
  MACRO: 'D',
  BODYEOB: 'E',
  HELO: 'H',
  HEADER: 'L',
  MAIL: 'M',
  EOH: 'N',
  OPTNEG: 'O',
  QUIT: 'Q',
  RCPT: 'R',
  DATA: 'T',
  CONTINUE: 'c',
  DISCARD: 'd',
  INSHEADER: 'i',
  CHGHEADER: 'm',
  REPLYCODE: 'y',
};

export function transcriptNames(protocol) {
  return readdirSync(new URL(protocol, FIXTURES)).map((file) => file.replace(/\.txt$/, ''));
}

function read(protocol, name) {
  const text = readFileSync(new URL(`${protocol}/${name}.txt`, FIXTURES), 'utf8');
  const steps = [...text.matchAll(STEP)].map(([, side, line = '']) => ({ side, line }));
  const linesOf = (wanted) => steps.filter(({ side }) => side === wanted).map(({ line }) => line);
  // A mistyped step is no TOML, and so fails here.
  const { filter = {}, ...setUp } = parse(text.replace(STEP, ''));
  const { refuse, ...instruction } = filter;
  function decide() {
    if (refuse) throw new Refusal(refuse.code, refuse.text, refuse.detail);
    return instruction.action ? instruction : { action: 'tag', header: 'Unsure' };
  }
  const mail = linesOf('M').map((line) => `${line}\r\n`);
  return { text, steps, setUp, decide, toHop: linesOf('H'), mail: mail.join('') };
}

/** Gives what `proxied` does, for further assertions. */
export async function playSmtp(name) {
  const { text, setUp, decide, toHop, mail } = read('smtp', name);
  const { smtp, client, hop: { extensions, answers = {} } = {} } = setUp;
  const proxy = await proxied({ smtp, hop: { extensions, answer: answering(answers) }, decide });
  await (await proxy.connect({ localAddress: client })).play(text);
  // The proxy does not wait for its QUIT to arrive.
  expect(proxy.hop.commands.filter((command) => command !== 'QUIT')).toEqual(toHop);
  expect(proxy.hop.messages.map(({ data }) => data).join('')).toBe(mail);
  return proxy;
}

function milterFrame(line) {
  const [name, ...words] = line.match(/"[^"]*"|'[^']*'|\S+/g);
  const fields = words.map((word) => {
    if (/^\d/.test(word)) return Number(word);
    const text = JSON.parse(`"${word.slice(1, -1)}"`);
    return word.startsWith('"') ? text : Buffer.from(text, 'latin1');
  });
  expect(MILTER_LETTERS).toHaveProperty(name);
  return frame(MILTER_LETTERS[name], ...fields);
}

async function* framesOf(socket) {
  let unread = Buffer.alloc(0);
  for await (const chunk of socket) {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= 4 && unread.length >= 4 + unread.readUInt32BE(0)) {
      const end = 4 + unread.readUInt32BE(0);
      yield unread.toString('latin1', 0, end);
      unread = unread.subarray(end);
    }
  }
}

/** Gives what `recordingMilter` does, for further assertions. */
export async function playMilter(name) {
  const { steps, setUp, decide, mail } = read('milter', name);
  const milter = await recordingMilter({ decide });
  const socket = connect({ ...parseAddress(milter.address), noDelay: true });
  onTestFinished(() => void socket.destroy());
  const replies = framesOf(socket);
  for (const { side, line } of steps) {
    if (side === 'C') socket.write(milterFrame(line));
    if (side !== 'S') continue;
    const { value = '(closed)' } = await replies.next();
    expect(value, line).toBe(line === '(closed)' ? line : milterFrame(line).toString('latin1'));
  }
  expect(milter.messages.map(({ text }) => text).join('')).toBe(mail);
  expect(milter.warnings).toEqual(setUp.warnings ?? []);
  return milter;
}
