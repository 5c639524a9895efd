// A next hop that records what it is given. Like Postfix 3.7, it takes a bare LF for a line end.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterAll, vi } from 'vitest';
import { freePort } from './scratch.ts';

export const EXTENSIONS = ['PIPELINING', 'SIZE', '8BITMIME', 'SMTPUTF8', 'DSN', 'ENHANCEDSTATUSCODES'];
export const XCLIENT = 'XCLIENT NAME ADDR PROTO HELO REVERSE_NAME PORT LOGIN DESTADDR DESTPORT';
export const XFORWARD = 'XFORWARD NAME ADDR PROTO HELO SOURCE PORT IDENT';
/** An answer that closes the connection without a word. */
export const DROP = Symbol('drop');

const running = new Set();
afterAll(() => Promise.all([...running].map((recorder) => recorder.stop())));

async function* linesOf(socket) {
  let partial = [];
  for await (const chunk of socket) {
    const lines = chunk.toString('latin1').split(/(?<=\n)/);
    const unfinished = lines.at(-1).endsWith('\n') ? '' : lines.pop();
    if (lines.length > 0) {
      lines[0] = partial.join('') + lines[0];
      partial = [];
    }
    partial.push(unfinished);
    yield lines;
  }
}

const pathOf = (command) => /<(.*)>/.exec(command)?.[1];

/**
 * Starts a recorder on a free loopback port, or on `port` or the socket `path`.
 *
 * `answer(line)` may replace any reply, at once or by a promise. It is given each command, '' for the
 * greeting and '.' for the final dot, and gives the reply without its last CRLF, DROP, or undefined.
 *
 * `messages` grows with each accepted `{ from, to, data }`, and `commands` with every command line.
 */
export async function startRecorder(options = {}) {
  const { extensions = EXTENSIONS, answer = () => undefined, host = '127.0.0.1', path } = options;
  const port = path ? undefined : (options.port ?? (await freePort()));
  const messages = [];
  const commands = [];
  const sockets = new Set();

  async function converse(socket) {
    let envelope = null;
    let data = null;

    async function respond(line, usual, onSuccess = () => {}) {
      const reply = (await answer(line)) ?? usual;
      if (reply === DROP) return socket.destroy();
      if (/^[23]/.test(reply)) onSuccess();
      socket.write(`${reply}\r\n`);
      if (/^(221|421)/.test(reply)) socket.end();
    }

    function obey(line) {
      const verb = line.split(' ')[0].toUpperCase();
      if (verb === 'EHLO' || verb === 'HELO' || verb === 'RSET') envelope = null;
      if (verb === 'EHLO') {
        const lines = ['recorder.test', ...extensions];
        return respond(
          line,
          lines.map((text, at) => `250${at < extensions.length ? '-' : ' '}${text}`).join('\r\n'),
        );
      }
      if (verb === 'PROXY' && options.proxyProtocol) return;
      if (verb === 'XCLIENT') return respond(line, '220 recorder.test ESMTP');
      if (verb === 'QUIT') return respond(line, '221 2.0.0 Bye');
      if (['HELO', 'RSET', 'NOOP', 'XFORWARD'].includes(verb)) return respond(line, '250 2.0.0 Ok');
      if (verb === 'MAIL' && !envelope) {
        return respond(line, '250 2.1.0 Ok', () => {
          envelope = { from: pathOf(line), to: [] };
        });
      }
      if (verb === 'RCPT' && envelope)
        return respond(line, '250 2.1.5 Ok', () => envelope.to.push(pathOf(line)));
      if (verb === 'DATA' && envelope?.to.length) {
        return respond(line, '354 Go ahead', () => {
          data = [];
        });
      }
      return respond(line, '503 5.5.1 Unknown command, or bad sequence');
    }

    await respond('', '220 recorder.test ESMTP');
    for await (const lines of linesOf(socket)) {
      for (const line of lines) {
        if (!data) {
          commands.push(Buffer.from(line.replace(/\r?\n$/, ''), 'latin1').toString());
          await obey(commands.at(-1));
        } else if (line === '.\r\n' || line === '.\n') {
          const message = { ...envelope, data: Buffer.from(data.join(''), 'latin1') };
          envelope = data = null;
          await respond('.', `250 2.0.0 Ok: queued as R${messages.length + 1}`, () => messages.push(message));
        } else data.push(line.startsWith('.') ? line.slice(1) : line);
      }
    }
  }

  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('error', () => {}).on('close', () => sockets.delete(socket));
    converse(socket).catch(() => socket.destroy());
  });
  await once(server.listen({ ...(path ? { path } : { host, port }), backlog: 4096 }), 'listening');

  const recorder = {
    port,
    /** As `--upstream` takes it. */
    address: path ?? `${host.includes(':') ? `[${host}]` : host}:${port}`,
    messages,
    commands,
    sockets,
    /** The messages, once there are `count` of them. */
    received: (count = 1) =>
      vi.waitUntil(() => messages.length >= count && messages, { timeout: 60_000, interval: 10 }),
    /** Ends every open session, after `lastWords` if given, and waits until the other side has closed too. */
    hangUp: (lastWords) =>
      Promise.all(
        [...sockets].map(
          (socket) =>
            new Promise((closed) => socket.once('close', closed).end(lastWords && `${lastWords}\r\n`)),
        ),
      ),
    async stop() {
      running.delete(recorder);
      for (const socket of sockets) socket.destroy();
      await new Promise((closed) => server.close(closed));
    },
  };
  running.add(recorder);
  return recorder;
}
