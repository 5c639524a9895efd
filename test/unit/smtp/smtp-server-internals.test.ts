// The proxy uses and overrides members of smtp-server that are no part of its API. If an upgrade fails here,
// read the library's new source against src/smtp/connection.ts and src/smtp/command-stream.ts.
import { readFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { SMTPServer } from 'smtp-server';
import { SMTPConnection } from 'smtp-server/lib/smtp-connection.js';
import { SMTPStream } from 'smtp-server/lib/smtp-stream.js';
import { expect, test } from 'vitest';

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');

/** A method's parameters, or a field's value, in a form that can be compared. */
const shapeOf = (member) => (typeof member === 'function' ? /\(.*\)/.exec(String(member))[0] : member);

test('smtp-server has each private member that we use, and still uses it itself', () => {
  const [server, socket] = [new SMTPServer({ logger: false }), new Socket()];
  const connection = new SMTPConnection(server, socket, { id: 'smtp' });
  const ofConnection = {
    _closed: false,
    _createParser: '()',
    _getEnhancedStatusCode: '(code, context)',
    _getHandler: '(command)',
    _handlerPending: false,
    _onClose: '()',
    _onCommand: '(command, callback)',
    _parser: expect.any(SMTPStream),
    _ready: false,
    _server: server,
    _setListeners: '(callback)',
    _socket: socket,
    _upgrading: false,
    _whenWritable: '(next)',
    close: '()',
    handler_QUIT: '(command, callback)',
    init: '()',
    remoteAddress: '',
    send: '(code, data, context)',
    upgrade: '(callback, secureCallback)',
  };
  const ofStream = {
    _dataMode: false,
    _feedDataStream: '(chunk, done)',
    _flushData: '()',
    _write: '(chunk, encoding, next)',
    oncommand: '(_command, _callback)',
  };

  for (const [object, members] of [
    [connection, ofConnection],
    [new SMTPStream(), ofStream],
  ]) {
    const source = String(object.constructor);
    for (const [name, shape] of Object.entries(members)) {
      expect(shapeOf(object[name]), name).toEqual(shape);
      // An override that the library no longer calls would fail in silence. We call `init` ourselves.
      const use = name === 'handler_QUIT' ? "this['handler_' +" : `this.${name}`;
      if (name !== 'init') expect(source.includes(use), `the library uses ${name}`).toBe(true);
    }
  }

  // The lists above are complete.
  const ours = read('src/smtp/connection.ts') + read('src/smtp/command-stream.ts');
  const used = [...ours.matchAll(/\.(_\w+)|override (\w+)/g)].map(([, member, method]) => member ?? method);
  expect(Object.keys({ ...ofConnection, ...ofStream })).toEqual(expect.arrayContaining(used));
});
