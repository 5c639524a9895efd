// A name server on loopback, which answers from a table.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';

export const SERVFAIL = Symbol('SERVFAIL');
const TYPES = { 1: 'A', 12: 'PTR', 28: 'AAAA' };

const ENCODERS = {
  A: (address) => Buffer.from(address.split('.').map(Number)),
  AAAA: (nibbles) => Buffer.from(nibbles, 'hex'),
  PTR: (name) =>
    Buffer.from([...name.split('.'), ''].flatMap((label) => [label.length, ...Buffer.from(label)])),
};

function responseTo(query, records) {
  const labels = [];
  let at = 12;
  for (; query[at] > 0; at += query[at] + 1)
    labels.push(query.toString('latin1', at + 1, at + 1 + query[at]));
  const type = query.readUInt16BE(at + 1);
  const found = records[`${TYPES[type]} ${labels.join('.').toLowerCase()}`];
  const values = Array.isArray(found) ? found : [];
  const failure = found === SERVFAIL ? 2 : 3;
  const header = [
    query[0],
    query[1],
    0x81,
    0x80 | (values.length ? 0 : failure),
    0,
    1,
    0,
    values.length,
    0,
    0,
    0,
    0,
  ];
  const answers = values.flatMap((value) => {
    const data = ENCODERS[TYPES[type]](value);
    return [0xc0, 12, 0, type, 0, 1, 0, 0, 0, 0, data.length >> 8, data.length & 255, ...data];
  });
  return Buffer.from([...header, ...query.subarray(12, at + 5), ...answers]);
}

/** `records` maps 'TYPE name' to a list of values or SERVFAIL; other names do not exist. Gives its address. */
export async function startNameServer(records) {
  const socket = createSocket('udp4', (query, from) =>
    socket.send(responseTo(query, records), from.port, from.address),
  );
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void socket.close());
  return `127.0.0.1:${socket.address().port}`;
}
