// One message, from DATA to the reply to its final dot. It goes on only when it is whole and decided,
// and 250 comes only from the next hop or for a message that is held. Nothing here throws: a failure
// of ours is a 4xx.
import { type LiveTask, Refusal, refusalFor } from '../filter/listener.ts';
import { HopFailure } from './next-hop.ts';
import type { Relay } from './relay.ts';
import { formatReply, isPositive, type Reply, reply } from './reply.ts';
import type { Site } from './site.ts';
import { ClientRefused } from './xclient.ts';

export function tooBig(site: Site): Reply {
  // RFC 1870 section 6.
  return reply(552, `5.3.4 Message is larger than the limit of ${site.maxMessageBytes} bytes`);
}

function refusalOf(error: unknown): Refusal {
  if (!(error instanceof HopFailure)) return refusalFor(error);
  return new Refusal(451, '4.4.2 The mail server did not answer, try again later', error.message);
}

export class IncomingMessage {
  readonly #task: LiveTask;
  readonly #site: Site;
  #bytes = 0;
  /** After the queue: why the message goes on unscored. */
  #unscored: string | undefined;
  /** Set once the task is closed. */
  #answer: Reply | undefined;

  constructor(task: LiveTask, site: Site, recipients: number) {
    this.#task = task;
    this.#site = site;
    if (recipients > site.max_recipients) this.#unscored = 'more recipients than smtp.max_recipients';
  }

  write(content: Buffer): void {
    if (this.#answer || content.length === 0) return;
    this.#bytes += content.length;
    if (this.#bytes > this.#site.maxMessageBytes) {
      this.#unscored = 'larger than smtp.max_message_mb';
      if (!this.#site.isAfterQueue) {
        // Frees the bytes now. The client hears of it at the final dot, when it listens again.
        this.#close(tooBig(this.#site), this.#unscored);
        return;
      }
    }
    this.#task.write(content);
  }

  /** After the final dot: decides, acts, and gives the reply for the client. */
  async finish(relay: Relay): Promise<Reply> {
    if (this.#answer) return this.#answer;
    let answer: Reply;
    try {
      const instruction = await this.#task.decide(this.#unscored);
      answer =
        instruction.action === 'quarantine'
          ? reply(250, `2.0.0 Ok: accepted as ${instruction.id}`)
          : await relay.send(this.#task.tagged());
    } catch (error) {
      if (error instanceof ClientRefused) return this.#close(error.reply);
      const { code, message, detail } = refusalOf(error);
      return this.#close(reply(code, message), detail);
    }
    return this.#close(answer);
  }

  /** The connection ended before the final dot. */
  abandon(): void {
    if (!this.#answer) this.#task.close({ accepted: false, reply: 'connection lost before the final dot' });
  }

  #close(answer: Reply, detail?: string): Reply {
    this.#answer = answer;
    const text = formatReply(answer);
    const queueId = /queued as (\w+)/.exec(text)?.[1];
    this.#task.close({ accepted: isPositive(answer), reply: text, detail, queueId });
    return answer;
  }
}
