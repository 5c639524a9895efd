import { serve } from './bogogate.ts';
import { startRecorder } from './recorder.ts';
import { freePort } from './scratch.ts';
import { sendMail } from './smtp-client.ts';

/** The daemon as a proxy before a recorder. `send` gives the reply, and the band if the message arrived. */
export async function proxied({ args = [], answer, ...options } = {}) {
  const [recorder, port] = [await startRecorder({ answer }), await freePort()];
  const daemon = await serve(
    ['--smtp', `127.0.0.1:${port}`, '--upstream', recorder.address, ...args],
    options,
  );
  async function send(message, envelope) {
    const before = recorder.messages.length;
    const reply = await sendMail(port, message, envelope);
    return { reply, band: /^X-Bogosity: (\w+)/.exec(recorder.messages[before]?.data)?.[1] };
  }
  return { daemon, data: daemon.data, recorder, port, send };
}
