// The milter's side of one connection, as a state machine. Frames go in, and the filter gets the message as it
// was on the wire, with CRLF line ends. A frame that is out of place or past a limit throws a ProtocolError.
import type { Writable } from 'node:stream';
import { type Filter, type LiveTask, type Outcome, Refusal, refusalFor } from '../filter/listener.ts';
import type { Envelope } from '../filter/task.ts';
import { isVerdictField, VERDICT_FIELD } from '../filter/x-bogosity.ts';
import { lastingParameters } from '../smtp/commands.ts';
import { type ClientNames, NO_NAME } from '../smtp/reverse-name.ts';
import { encodeFrame, type Frame, stringsOf } from './frames.ts';
import { Macro, negotiate, type Transport } from './negotiation.ts';
import { Command, NO_REPLY, Option, ProtocolError, Reply } from './protocol.ts';

/** Postfix reads the whole header again for each field that it deletes. Real mail has at most one per hop. */
const MAX_FORGED_VERDICTS = 100;
/** Postfix allows 1,000 recipients by default, which is about a hundredth of this. */
const MAX_RECIPIENT_BYTES = 4 * 1024 * 1024;
/** The header goes to the task in pieces of about this size, since each piece has a cost in the spool. */
const HEAD_BYTES = 4000;

const CONTINUE = encodeFrame(Reply.CONTINUE);
const DISCARD = encodeFrame(Reply.DISCARD);
const ABORTED: Outcome = { accepted: false, reply: 'aborted by the MTA' };

type Peer = Pick<Writable, 'writable' | 'write' | 'destroy'>;

interface Transaction {
  envelope: Envelope;
  /** We held this message and released it, so it passes unread. */
  isReleased: boolean;
  stage: 'envelope' | 'head' | 'body';
  recipientBytes: number;
  /** The header lines that the task has yet to get, as Latin-1. */
  head: string;
  forgedVerdicts: number;
  /** Open once the content has begun, unless the message passes unread. */
  task?: LiveTask;
}

function withoutBrackets(path = ''): string {
  return path.startsWith('<') && path.endsWith('>') ? path.slice(1, -1) : path;
}

/** CONNECT holds a host name, a letter for the family and, for IP, a 16-bit port and the address. */
function clientAddress(data: Buffer): string | undefined {
  const family = data.indexOf(0) + 1;
  if (!/[46]/.test(data.toString('latin1', family, family + 1))) return undefined;
  return stringsOf(data.subarray(family + 3))[0]?.replace(/^IPv6:/i, '');
}

/** For a name that it lacks, Postfix gives the address in brackets, or "unknown". */
function namesOf(confirmed: string, reverse: string | undefined): ClientNames {
  const known = (name: string): string => (/^(\[|unknown$|$)/.test(name) ? NO_NAME : name);
  return { confirmed: known(confirmed), reverse: reverse && known(reverse) };
}

/** `macros` holds names and values in turn. */
function macroValue(macros: string[], name: string): string | undefined {
  const at = macros.findIndex((text, index) => index % 2 === 0 && (text === name || text === `{${name}}`));
  return (at >= 0 && macros[at + 1]) || undefined;
}

export class Session {
  readonly #peer: Peer;
  readonly #transport: Transport;
  readonly #filter: Filter;
  #options: number | undefined;
  #client: string | undefined;
  #clientName = '';
  #helo: string | undefined;
  /** The macros that were sent for the MAIL to come. */
  #mailMacros: string[] = [];
  #transaction: Transaction | undefined;
  /** Postfix's id for the current message, once it has told it. */
  #queueId: string | undefined;
  /** How much of the current message has come. */
  messageBytes = 0;

  constructor(peer: Peer, transport: Transport, filter: Filter) {
    this.#peer = peer;
    this.#transport = transport;
    this.#filter = filter;
  }

  /** Between MAIL and the last reply. */
  get busy(): boolean {
    return this.#transaction !== undefined;
  }

  /** At the end of a message it gives a promise, and takes no more frames until that has settled. */
  receive({ command, data }: Frame): Promise<void> | undefined {
    if (command !== Command.OPTNEG && this.#options === undefined) {
      throw new ProtocolError('the peer did not start by offering options');
    }
    switch (command) {
      case Command.OPTNEG:
        this.#negotiate(data);
        break;
      case Command.MACRO:
        if (data[0] === Command.MAIL) this.#mailMacros = stringsOf(data.subarray(1));
        else if (this.busy) this.#queueId ??= macroValue(stringsOf(data.subarray(1)), Macro.QUEUE_ID);
        break;
      case Command.CONNECT:
        this.#client = clientAddress(data);
        this.#clientName = stringsOf(data)[0] ?? '';
        this.#helo = undefined;
        break;
      case Command.HELO:
        this.#helo = stringsOf(data)[0];
        break;
      case Command.MAIL:
        this.#mail(data);
        break;
      case Command.RCPT:
        this.#recipient(data);
        break;
      case Command.HEADER:
        this.#field(data);
        break;
      case Command.BODY:
        this.#body(data);
        break;
      case Command.BODYEOB:
        this.#body(data);
        return this.#conclude();
      case Command.ABORT:
      case Command.QUIT_NC:
        this.#end(ABORTED);
        break;
      case Command.QUIT:
        this.#end(ABORTED);
        this.#peer.destroy();
        break;
      default:
        if (!(command in NO_REPLY)) throw new ProtocolError(`unknown command 0x${command.toString(16)}`);
    }
    if (command in NO_REPLY && !this.#agreed(NO_REPLY[command])) this.#peer.write(CONTINUE);
  }

  /** The connection has ended, and no decision is under way. */
  close(): void {
    this.#end({ accepted: false, reply: 'the connection was lost' });
  }

  /** Answers the end of the message, in one write. */
  async #conclude(): Promise<void> {
    const result = await this.#current().task?.decide().catch(refusalFor);
    if (result instanceof Refusal) {
      const { code, message, detail } = result;
      const reply = `${code} ${message}`;
      // The MTA reads the text as a format string.
      this.#end(
        { accepted: false, reply, detail },
        encodeFrame(Reply.REPLYCODE, reply.replaceAll('%', '%%')),
      );
    } else if (result?.action === 'quarantine') this.#end({ accepted: true, reply: 'discard' }, DISCARD);
    else if (this.#peer.writable) {
      this.#end({ accepted: true, reply: 'continue' }, result ? this.#tag(result.header) : CONTINUE);
    }
  }

  #end(outcome: Outcome, lastReply?: Buffer): void {
    if (lastReply && this.#peer.writable) this.#peer.write(lastReply);
    this.#transaction?.task?.close({ ...outcome, queueId: this.#queueId });
    this.#transaction = undefined;
    this.messageBytes = 0;
  }

  #tag(header: string | undefined): Buffer {
    const frames: Buffer[] = [];
    // Fields are numbered from 1 for each name, and an empty value deletes one. A deletion renumbers the fields
    // below it, so delete from the last upwards, and insert ours afterwards.
    for (let index = this.#current().forgedVerdicts; index > 0; index--) {
      frames.push(encodeFrame(Reply.CHGHEADER, index, VERDICT_FIELD, ''));
    }
    if (header !== undefined) {
      const value = this.#agreed(Option.HDR_LEADSPC) ? ` ${header}` : header;
      frames.push(encodeFrame(Reply.INSHEADER, 0, VERDICT_FIELD, value));
    }
    return Buffer.concat([...frames, CONTINUE]);
  }

  #negotiate(offer: Buffer): void {
    this.#end(ABORTED);
    const { options, reply } = negotiate(offer, this.#transport);
    this.#options = options;
    this.#peer.write(reply);
  }

  #agreed(option: number): boolean {
    return ((this.#options ?? 0) & option) !== 0;
  }

  #current(): Transaction {
    if (!this.#transaction) throw new ProtocolError('part of a message came before MAIL');
    return this.#transaction;
  }

  #mail(data: Buffer): void {
    this.#end(ABORTED);
    const [sender, ...parameters] = stringsOf(data);
    const envelope: Envelope = {
      from: withoutBrackets(sender),
      to: [],
      parameters: lastingParameters(parameters),
      client: this.#client,
      helo: this.#helo,
      login: macroValue(this.#mailMacros, Macro.LOGIN),
      names: namesOf(this.#clientName, macroValue(this.#mailMacros, Macro.REVERSE_NAME)),
      server: macroValue(this.#mailMacros, Macro.SERVER),
    };
    const isReleased = macroValue(this.#mailMacros, Macro.RELEASE) !== undefined;
    this.#queueId = macroValue(this.#mailMacros, Macro.QUEUE_ID);
    this.#mailMacros = [];
    this.#transaction = {
      envelope,
      isReleased,
      stage: 'envelope',
      recipientBytes: 0,
      head: '',
      forgedVerdicts: 0,
    };
  }

  #recipient(data: Buffer): void {
    const transaction = this.#current();
    if (transaction.stage !== 'envelope') throw new ProtocolError('a recipient came after the content');
    transaction.recipientBytes += data.length + 1;
    if (transaction.recipientBytes > MAX_RECIPIENT_BYTES) {
      throw new ProtocolError(`the recipients take more than ${MAX_RECIPIENT_BYTES} bytes`);
    }
    transaction.envelope.to.push(withoutBrackets(stringsOf(data)[0]));
  }

  /** The current transaction, with its content begun. */
  #begun(): Transaction {
    const transaction = this.#current();
    if (transaction.stage === 'envelope') {
      transaction.stage = 'head';
      if (!transaction.isReleased) transaction.task = this.#filter.open(transaction.envelope, 'milter');
    }
    return transaction;
  }

  #field(data: Buffer): void {
    const transaction = this.#begun();
    if (transaction.stage === 'body') throw new ProtocolError('a header field came after the body');
    const nameEnd = data.indexOf(0);
    if (nameEnd < 0 || nameEnd === data.length - 1) throw new ProtocolError('a header field has no value');
    const name = data.toString('latin1', 0, nameEnd);
    if (isVerdictField(name) && ++transaction.forgedVerdicts > MAX_FORGED_VERDICTS) {
      throw new ProtocolError(`a message has more than ${MAX_FORGED_VERDICTS} ${VERDICT_FIELD} fields`);
    }
    // The MTA folds with a bare LF and, unless asked not to, drops one space after the colon.
    const value = data.toString('latin1', nameEnd + 1, data.length - 1).replace(/\r?\n/g, '\r\n');
    transaction.head += `${name}:${this.#agreed(Option.HDR_LEADSPC) ? '' : ' '}${value}\r\n`;
    if (transaction.head.length < HEAD_BYTES) return;
    this.#content(Buffer.from(transaction.head, 'latin1'));
    transaction.head = '';
  }

  #body(data: Buffer): void {
    const transaction = this.#begun();
    if (transaction.stage === 'head') {
      transaction.stage = 'body';
      this.#content(Buffer.from(`${transaction.head}\r\n`, 'latin1'));
    }
    if (data.length > 0) this.#content(data);
  }

  #content(bytes: Buffer): void {
    this.messageBytes += bytes.length;
    this.#current().task?.write(bytes);
  }
}
