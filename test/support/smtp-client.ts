// A raw SMTP client, which sends exactly what it is told to.
import { once } from 'node:events';
import { connect } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { expect } from 'vitest';
import { parseAddress } from '../../src/net/address.ts';

/** What `read` gives once the server has closed the connection. */
const CLOSED = '(closed)';

/** The message with CRLF line ends, the last one included: what a server should end up with. */
export function withCrlf(message) {
  const text = Buffer.from(message).toString('latin1').replace(/\r?\n/g, '\r\n');
  return Buffer.from(text === '' || text.endsWith('\n') ? text : `${text}\r\n`, 'latin1');
}

/** The message as it follows DATA, with the final dot. */
export function onTheWire(message) {
  const stuffed = `\n${withCrlf(message).toString('latin1')}`.replaceAll('\n.', '\n..').slice(1);
  return Buffer.from(`${stuffed}.\r\n`, 'latin1');
}

/** Connects to a loopback port, `host:port` or a socket path. The greeting is still to be read. */
export async function dial(address, { localAddress } = {}) {
  const target = typeof address === 'number' ? { host: '127.0.0.1', port: address } : parseAddress(address);
  let socket = connect({ ...target, localAddress, noDelay: true });
  let unread = '';
  let closed = false;
  let wake = () => {};

  function watch() {
    socket.on('error', () => {});
    socket.on('data', (chunk) => {
      unread += chunk;
      wake();
    });
    socket.on('close', () => {
      closed = true;
      wake();
    });
  }

  const client = {
    get socket() {
      return socket;
    },
    write: (bytes) => socket.write(bytes),
    /** The next reply, its lines joined by LF, or CLOSED. */
    async read() {
      for (;;) {
        const reply = /^(\d{3}-.*\r\n)*\d{3}( .*)?\r\n/.exec(unread)?.[0];
        if (reply) {
          unread = unread.slice(reply.length);
          return reply.slice(0, -2).replaceAll('\r\n', '\n');
        }
        if (closed) return CLOSED;
        await new Promise((resolve) => {
          wake = resolve;
        });
      }
    },
    /** Sends a command, and gives its reply. */
    send(line) {
      socket.write(`${line}\r\n`);
      return client.read();
    },
    /** Plays a transcript: each `C:` line is sent, and the next reply must start with each `S:` line. */
    async play(transcript) {
      for (const [, side, text] of transcript.matchAll(/^ *([CS]): ?(.*)$/gm)) {
        if (side === 'C') socket.write(`${text}\r\n`);
        else {
          const reply = await client.read();
          expect(reply.startsWith(text) ? text : reply).toBe(text);
        }
      }
    },
    /** One transaction, after EHLO. Gives the reply that ended it: to the final dot, or the refusal before. */
    async mail(message, { from = 'alice@example.org', to = ['bob@example.test'] } = {}) {
      const sender = await client.send(`MAIL FROM:<${from}>`);
      if (!sender.startsWith('2')) return sender;
      const recipients = [];
      for (const recipient of [to].flat()) recipients.push(await client.send(`RCPT TO:<${recipient}>`));
      if (!recipients.some((reply) => reply.startsWith('2'))) return recipients[0];
      const data = await client.send('DATA');
      if (!data.startsWith('354')) return data;
      socket.write(onTheWire(message));
      return client.read();
    },
    /** The handshake, after the 220 to STARTTLS. */
    async startTls(options) {
      socket.removeAllListeners('data');
      socket = connectTls({ socket, ...options });
      watch();
      await once(socket, 'secureConnect');
    },
    close: () => socket.destroy(),
  };
  watch();
  await once(socket, 'connect');
  return client;
}

/** Sends one message on a connection of its own. Gives the reply that ended it, at whatever step. */
export async function sendMail(
  address,
  message,
  { helo = 'client.example.org', localAddress, ...envelope } = {},
) {
  const client = await dial(address, { localAddress });
  let reply = await client.read();
  if (reply.startsWith('220')) reply = await client.send(`EHLO ${helo}`);
  if (reply.startsWith('250')) reply = await client.mail(message, envelope);
  await client.send('QUIT');
  client.close();
  return reply;
}
