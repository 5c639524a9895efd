import { expect, test } from 'vitest';
import { parseAddress } from '../../../src/net/address.ts';
import { deliver } from '../../../src/smtp/deliver.ts';
import { DROP, startRecorder } from '../../support/recorder.ts';
import { answering, NOTE } from '../../support/smtp-harness.ts';

const to = ['a@example.test', 'b@example.test'];
const SETTINGS = { upstream_timeout_seconds: 90, dns_servers: [] };

async function delivered(options, envelope = {}, message = NOTE) {
  const hop = await startRecorder(options);
  const result = await deliver(
    parseAddress(hop.address),
    { from: '', to, ...envelope },
    [Buffer.from(message)],
    SETTINGS,
  );
  return { hop, result };
}

test('a Maildir message arrives whole, with CRLF, once for each recipient', async () => {
  const { hop, result } = await delivered(
    {},
    { from: 'jörg@example.org', to: [...to, to[0]] },
    'A: b\n\n.\n.png\nend',
  );
  expect(result).toEqual({ accepted: to, refused: [] });
  expect(hop.messages).toEqual([
    { from: 'jörg@example.org', to, data: Buffer.from('A: b\r\n\r\n.\r\n.png\r\nend\r\n') },
  ]);
});

test('parameters are repeated where the next hop has them', async () => {
  const parameters = ['body=8BITMIME', 'SMTPUTF8', 'RET=HDRS', 'SIZE=1'];
  const { hop } = await delivered({ extensions: ['8BITMIME', 'DSN', 'SIZE'] }, { parameters });
  expect(hop.commands[1]).toBe('MAIL FROM:<> body=8BITMIME RET=HDRS');
});

test('a refused recipient keeps its own reply', async () => {
  const { result } = await delivered({ answer: answering({ 'RCPT TO:<a': '450 4.2.0 Later' }) });
  expect(result).toEqual({ accepted: [to[1]], refused: [{ recipient: to[0], reply: '450 4.2.0 Later' }] });
});

test.each(['', 'EHLO', 'MAIL', 'RCPT', 'DATA', '.'])(
  'a refusal or a drop at "%s" accepts nobody',
  async (step) => {
    for (const [fault, reason] of [
      ['554 5.7.1 No', '554 5.7.1 No'],
      [DROP, 'next hop 127.0.0.1'],
    ]) {
      const { result } = await delivered({ answer: answering({ [step]: fault }) });
      const refused = to.map((recipient) => ({ recipient, reply: expect.stringContaining(reason) }));
      expect(result).toEqual({ accepted: [], refused });
    }
  },
);

test('a next hop that is down refuses all, with the reason', async () => {
  const hop = await startRecorder();
  await hop.stop();
  const { refused } = await deliver(parseAddress(hop.address), { from: '', to }, [], SETTINGS);
  expect(refused.map(({ reply }) => reply)).toEqual(to.map(() => expect.stringContaining('ECONNREFUSED')));
});

test('a line break in an address does not become a command', async () => {
  const { hop, result } = await delivered({}, { from: 'a>\r\nRCPT TO:<other' });
  expect(result.accepted).toEqual([]);
  expect(hop.commands).toHaveLength(1);
});
