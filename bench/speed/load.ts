// Clients on loopback that open a connection for each message. They share the machine with the server,
// so all that they send is made ready beforehand.
import { connect } from 'node:net';
import { connectMilter, messageFrames } from '../../test/support/milter-client.ts';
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

const COMMANDS = ['EHLO far.test', 'MAIL FROM:<sender@far.test>', 'RCPT TO:<alice@example.test>', 'DATA'];

export function smtpSender(port: number, messages: Buffer[]): Sender {
  const commands = COMMANDS.map((command) => Buffer.from(`${command}\r\n`));
  const stuffed = messages.map((bytes) =>
    Buffer.from(`${bytes.toString('latin1').replaceAll('\n.', '\n..')}.\r\n`, 'latin1'),
  );
  const buffer = Buffer.alloc(4096);
  return (n) =>
    new Promise((resolve, reject) => {
      const steps = [...commands, stuffed[n % stuffed.length], 'QUIT\r\n'];
      let reply = '';
      function callback(length: number): boolean {
        reply += buffer.toString('latin1', 0, length);
        if (!/(?:^|\n)\d{3} .*\r\n$/.test(reply)) return true;
        const step = steps.shift();
        if (reply >= '4') socket.destroy(new Error(reply));
        else if (step) socket.write(step);
        else socket.destroy();
        if (reply < '4' && steps.length === 0) resolve();
        reply = '';
        return true;
      }
      const socket = connect({ host: '127.0.0.1', port, noDelay: true, onread: { buffer, callback } });
      socket.on('error', reject).on('end', () => reject(new Error('the server hung up')));
    });
}

export async function milterSender(port: number, messages: Buffer[]): Promise<Sender> {
  const address = `127.0.0.1:${port}`;
  const first = await connectMilter(address);
  await first.quit();
  const frames = messages.map((message) => messageFrames(message, first.options));
  return async (n) => {
    const client = await connectMilter(address);
    await client.steps(frames[n % frames.length]);
    const { action, reply } = await client.end();
    await client.quit();
    if (action !== 'accept') throw new Error(`the milter refused a message: ${reply}`);
  };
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
