// Clients on loopback that open a connection for each message. They share the machine with the server,
// so all that they send is made ready beforehand.
import { connect } from 'node:net';
import { hangUp } from '../../src/net/connections.ts';
import {
  batchesOf,
  CLIENT_FRAMES,
  connectMilter,
  endFrames,
  frame,
  LAST_REPLIES,
  messageFrames,
  POSTFIX_OFFER,
} from '../../test/support/milter-client.ts';
import { quantile } from './measure.ts';

export const CLIENTS = 16;

/** Sends the `n`th message, and resolves once it is accepted. */
export type Sender = (n: number) => Promise<void>;

export interface Load {
  seconds: number;
  perSecond: number;
  /** Of one message, from connecting to the last reply, in milliseconds. */
  median: number;
  p99: number;
}

/** What the bytes of a reply say, or undefined while more must come. */
type Hearing = (reply: Buffer) => 'accept' | 'refuse' | undefined;

const COMMANDS = ['EHLO far.test', 'MAIL FROM:<sender@far.test>', 'RCPT TO:<alice@example.test>', 'DATA'];
const NOTHING = Buffer.alloc(0);
const buffer = Buffer.alloc(4096);

/** Says each step once the one before is accepted. Like Postfix, it hangs up after `quit` without waiting. */
function converse(port: number, steps: Buffer[], quit: Buffer, hear: Hearing): Promise<void> {
  return new Promise((resolve, reject) => {
    let next = 0;
    let reply = NOTHING;
    function callback(length: number): boolean {
      reply = Buffer.concat([reply, buffer.subarray(0, length)]);
      const answer = hear(reply);
      if (!answer) return true;
      if (answer !== 'accept') socket.destroy(new Error(`the server said ${JSON.stringify(`${reply}`)}`));
      else if (++next < steps.length) socket.write(steps[next]);
      else {
        hangUp(socket, quit);
        resolve();
      }
      reply = NOTHING;
      return true;
    }
    const socket = connect({ host: '127.0.0.1', port, noDelay: true, onread: { buffer, callback } });
    socket.on('error', reject).on('end', () => reject(new Error('the server hung up')));
    if (steps[0].length > 0) socket.write(steps[0]);
  });
}

function hearSmtp(reply: Buffer): ReturnType<Hearing> {
  const text = reply.toString('latin1');
  if (!/(?:^|\n)\d{3} .*\r\n$/.test(text)) return undefined;
  return text < '4' ? 'accept' : 'refuse';
}

/** Changes to the header come first, and are passed over. */
function hearMilter(reply: Buffer): ReturnType<Hearing> {
  for (let at = 0; at + 4 < reply.length; ) {
    const command = String.fromCharCode(reply[at + 4]);
    at += 4 + reply.readUInt32BE(at);
    if (at <= reply.length && (command === 'O' || command in LAST_REPLIES)) {
      return 'Oac'.includes(command) ? 'accept' : 'refuse';
    }
  }
  return undefined;
}

export function smtpSender(port: number, messages: Buffer[]): Sender {
  // The server speaks first.
  const commands = [NOTHING, ...COMMANDS.map((command) => Buffer.from(`${command}\r\n`))];
  const conversations = messages.map((bytes) => [
    ...commands,
    Buffer.from(`${bytes.toString('latin1').replaceAll('\n.', '\n..')}.\r\n`, 'latin1'),
  ]);
  const quit = Buffer.from('QUIT\r\n');
  return (n) => converse(port, conversations[n % messages.length], quit, hearSmtp);
}

export async function milterSender(port: number, messages: Buffer[]): Promise<Sender> {
  const first = await connectMilter(`127.0.0.1:${port}`);
  await first.quit();
  const { options } = first;
  const [offer, quit] = [frame('O', ...POSTFIX_OFFER), frame('Q')];
  const conversations = messages.map((message) => [
    offer,
    ...batchesOf([...CLIENT_FRAMES, ...messageFrames(message, options), ...endFrames()], options),
  ]);
  return (n) => converse(port, conversations[n % messages.length], quit, hearMilter);
}

/** Sends `count` messages, `clients` at a time. `pace` may hold each back. */
export async function load(send: Sender, count: number, clients = CLIENTS, pace?: Sender): Promise<Load> {
  const times: number[] = [];
  let next = 0;
  async function client(): Promise<void> {
    for (let n = next++; n < count; n = next++) {
      if (pace) await pace(n);
      const started = performance.now();
      await send(n);
      times.push(performance.now() - started);
    }
  }
  const started = performance.now();
  await Promise.all(Array.from({ length: clients }, client));
  const seconds = (performance.now() - started) / 1000;
  return { seconds, perSecond: count / seconds, median: quantile(times, 0.5), p99: quantile(times, 0.99) };
}
