// The MTA's side of the milter protocol, as Postfix speaks it. It shares no code with the milter, and
// needs no test runner, so that benchmarks can aim it at any milter.
import { once } from 'node:events';
import { connect } from 'node:net';

/** What Postfix offers: version, actions and options. */
export const POSTFIX_OFFER = [6, 0x1ff, 0x1fffff];
const LEADING_SPACE = 0x100000;
const BODY_CHUNK = 65535;
/** For each step, the option that leaves it out and the option that leaves its reply out. */
const STEPS = {
  C: [0x1, 0x1000],
  H: [0x2, 0x2000],
  M: [0x4, 0x4000],
  R: [0x8, 0x8000],
  T: [0x200, 0x10000],
  L: [0x20, 0x80],
  N: [0x40, 0x40000],
  B: [0x10, 0x80000],
};
export const LAST_REPLIES = { a: 'accept', c: 'accept', d: 'discard', r: 'refuse', t: 'refuse', y: 'refuse' };

/** Numbers become 32-bit words, strings become NUL-ended Latin-1, and Buffers stay as they are. */
export function frame(command, ...fields) {
  const parts = fields.map((field) => {
    if (typeof field === 'string') return Buffer.from(`${field}\0`, 'latin1');
    if (typeof field !== 'number') return field;
    const word = Buffer.alloc(4);
    word.writeUInt32BE(field);
    return word;
  });
  const bytes = Buffer.concat([Buffer.from(`0000${command}`), ...parts]);
  bytes.writeUInt32BE(bytes.length - 4);
  return bytes;
}

const macros = (command, ...pairs) => frame('D', Buffer.from(command), ...pairs);

/** As in Postfix, the header ends at the first line that is no field. An mbox `From ` line is dropped. */
function split(message) {
  const text = Buffer.from(message)
    .toString('latin1')
    .replace(/^From .*\r?\n/, '')
    .replace(/\r?\n/g, '\r\n');
  const field = /([!-9;-~]+)[ \t]*:([^\n]*(?:\n[ \t][^\n]*)*)\r\n/y;
  const fields = [];
  let end = 0;
  for (let match = field.exec(text); match; match = field.exec(text)) {
    fields.push([match[1], match[2].replaceAll('\r\n', '\n')]);
    end = field.lastIndex;
  }
  return { fields, body: Buffer.from(text.slice(end).replace(/^\r\n/, ''), 'latin1') };
}

/** The frames of a message before its end, under the agreed options. Steps that were left out are among them. */
export function messageFrames(message, options, envelope = {}) {
  const { from = 'sender@far.test', to = ['alice@example.test'], parameters = [], login } = envelope;
  const { fields, body } = split(message);
  const frames = [
    macros('M', ...(login ? ['{auth_authen}', login] : [])),
    frame('M', Buffer.from(`<${from}>\0`), ...parameters),
    ...to.map((recipient) => frame('R', Buffer.from(`<${recipient}>\0`))),
    frame('T'),
    ...fields.map(([name, value]) =>
      frame('L', name, options & LEADING_SPACE ? value : value.replace(/^ /, '')),
    ),
    frame('N'),
  ];
  for (let at = 0; at < body.length; at += BODY_CHUNK)
    frames.push(frame('B', body.subarray(at, at + BODY_CHUNK)));
  return frames;
}

/** The frames that announce a client, and those that end a message. */
export const CLIENT_FRAMES = [
  frame('C', 'far.test', Buffer.from('4\x30\x39'), '192.0.2.7'),
  frame('H', 'far.test'),
];
export const endFrames = (queueId = 'QUEUEID') => [macros('E', 'i', queueId), frame('E')];

/** The frames that the milter wants, joined into batches. It owes a reply to each batch but the last. */
export function batchesOf(frames, options) {
  const batches = [[]];
  for (const bytes of frames) {
    const step = STEPS[String.fromCharCode(bytes[4])];
    if (step && options & step[0]) continue;
    batches.at(-1).push(bytes);
    if (step && !(options & step[1])) batches.push([]);
  }
  return batches.map((batch) => Buffer.concat(batch));
}

/** Connects to `host:port` or a socket path, negotiates, and announces a client. */
export async function connectMilter(address, { offer = POSTFIX_OFFER, localAddress } = {}) {
  const [host, port] = address.split(':');
  const socket = connect(
    port ? { host, port: Number(port), localAddress, noDelay: true } : { path: address },
  );
  const closed = new Promise((resolve) => socket.on('error', () => {}).on('close', resolve));
  const chunks = socket[Symbol.asyncIterator]();
  await once(socket, 'connect');
  let unread = Buffer.alloc(0);
  let unsent = [];

  function flush() {
    if (unsent.length > 0) socket.write(Buffer.concat(unsent));
    unsent = [];
  }

  async function read() {
    flush();
    while (unread.length < 4 || unread.length < 4 + unread.readUInt32BE(0)) {
      const { value, done } = await chunks.next();
      if (done) throw new Error('the milter closed the connection');
      unread = Buffer.concat([unread, value]);
    }
    const end = 4 + unread.readUInt32BE(0);
    const reply = { command: String.fromCharCode(unread[4]), data: unread.subarray(5, end) };
    unread = unread.subarray(end);
    return reply;
  }

  unsent.push(frame('O', ...offer));
  const options = (await read()).data.readUInt32BE(8);

  const client = {
    socket,
    options,
    closed,
    /** Sends the frames that the milter wants, and waits for the replies that it owes. */
    async steps(frames) {
      for (const [index, batch] of batchesOf(frames, options).entries()) {
        if (index > 0) await read();
        unsent.push(batch);
      }
    },
    flush,
    /** Ends a message: `action` is accept, discard or refuse, and `changes` are the header changes in order. */
    async end(queueId) {
      unsent.push(...endFrames(queueId));
      const changes = [];
      for (;;) {
        const { command, data } = await read();
        if (command in LAST_REPLIES) {
          const header = changes.find((change) => change.kind === 'insert')?.value.trim();
          return { action: LAST_REPLIES[command], reply: data.toString().slice(0, -1), changes, header };
        }
        if (command !== 'i' && command !== 'm') continue;
        const [name, value] = data.toString('latin1', 4).split('\0');
        changes.push({
          kind: command === 'i' ? 'insert' : 'change',
          index: data.readUInt32BE(0),
          name,
          value,
        });
      }
    },
    /** Sends a whole message. The envelope may have from, to, parameters, login and queueId. */
    async send(message, envelope = {}) {
      await client.steps(messageFrames(message, options, envelope));
      return client.end(envelope.queueId);
    },
    async quit() {
      unsent.push(frame('Q'));
      flush();
      socket.end();
      await chunks.next().catch(() => {});
    },
  };
  await client.steps(CLIENT_FRAMES);
  return client;
}
