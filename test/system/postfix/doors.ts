// A daemon's two ways in, side by side, each with one way to hand over a message.
import { connectMilter } from '../../support/milter-client.ts';
import { startRecorder } from '../../support/recorder.ts';
import { freePort } from '../../support/scratch.ts';
import { sendMail } from '../../support/smtp-client.ts';

/** Each of `send` gives the SMTP code that a sender would get. The proxy passes mail on to `recorder`. */
export async function twoDoors() {
  const recorder = await startRecorder();
  const [smtp, milter] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  /** What the milter let Postfix keep, with the verdict that it gave. */
  const keptByPostfix = [];
  const send = {
    smtp: async (message) => Number.parseInt(await sendMail(smtp, message), 10),
    async milter(message) {
      const client = await connectMilter(milter);
      const { action, reply, header } = await client.send(message);
      if (action === 'accept') keptByPostfix.push(`X-Bogosity: ${header}\n${message.toString('latin1')}`);
      await client.quit();
      return action === 'refuse' ? Number.parseInt(reply, 10) : 250;
    },
  };
  return {
    flags: ['--smtp', smtp, '--upstream', recorder.address, '--milter', milter],
    send,
    /** All mail that was tagged and passed on, as text. */
    passedOn: () => [...recorder.messages.map(({ data }) => data.toString('latin1')), ...keptByPostfix],
  };
}
