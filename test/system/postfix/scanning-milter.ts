// Another maker's milter, which accepts all and records each message with the client that Postfix named.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { FrameReader } from '../../../src/milter/frames.ts';
import { frame } from '../../support/milter-client.ts';
import { freePort } from '../../support/scratch.ts';

export async function startScanningMilter() {
  const messages = [];
  const server = createServer({ noDelay: true }, (socket) => {
    const reader = new FrameReader();
    const seen = { client: '', body: '' };
    socket.on('error', () => {});
    socket.on('data', (chunk) => {
      for (const { command, data } of reader.read(chunk)) {
        const step = String.fromCharCode(command);
        if (step === 'C') seen.client = data.toString('latin1', data.indexOf(0) + 4, data.length - 1);
        if (step === 'M') seen.body = '';
        if (step === 'B') seen.body += data;
        if (step === 'E') messages.push({ ...seen });
        if (step === 'O') socket.write(frame('O', 6, 0, 0));
        else if (!'DAQK'.includes(step)) socket.write(frame('c'));
      }
    });
  });
  const port = await freePort();
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { endpoint: `inet:127.0.0.1:${port}`, messages };
}
