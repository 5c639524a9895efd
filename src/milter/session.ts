// The milter's side of one connection, as a state machine without sockets or clocks. Frames go in; the
// message comes out as it was on the wire, with CRLF line ends. A frame that is out of place or past a
// limit throws a ProtocolError.
import { type Instruction, Refusal } from '../filter/listener.ts';
import type { Envelope } from '../filter/task.ts';
import { isVerdictField, VERDICT_FIELD } from '../filter/x-bogosity.ts';
import { lastingParameters } from '../smtp/commands.ts';
import { type ClientNames, NO_NAME } from '../smtp/reverse-name.ts';
import { encodeFrame, type Frame, stringsOf } from './frames.ts';
import { Head } from './head.ts';
import { Macro, negotiate, type Transport } from './negotiation.ts';
import { Command, NO_REPLY, Option, ProtocolError, Reply } from './protocol.ts';

/** Postfix reads the whole header again for each field that it deletes. Real mail has at most one per hop. */
const MAX_FORGED_VERDICTS = 100;
/** Postfix allows 1,000 recipients by default, which is about a hundredth of this. */
const MAX_RECIPIENT_BYTES = 4 * 1024 * 1024;

const CONTINUE = encodeFrame(Reply.CONTINUE);
const DISCARD = encodeFrame(Reply.DISCARD);

export interface SessionEvents {
  reply(bytes: Buffer): void;
  /** The envelope is whole, and content follows. */
  begin(envelope: Envelope): void;
  content(bytes: Buffer): void;
  /** The message is whole. The caller gives no more frames until it has called `conclude`. */
  end(): void;
  /** The message that began will not end. */
  abort(): void;
  quit(): void;
}

interface Transaction {
  envelope: Envelope;
  /** We held this message and released it, so it passes unread. */
  isReleased: boolean;
  stage: 'envelope' | 'head' | 'body';
  recipientBytes: number;
  head: Head;
  forgedVerdicts: number;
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

/** The MTA reads the text as a format string. */
function refusalFrame({ code, message }: Refusal): Buffer {
  return encodeFrame(Reply.REPLYCODE, `${code} ${message.replaceAll('%', '%%')}`);
}

export class Session {
  readonly #events: SessionEvents;
  readonly #transport: Transport;
  #options: number | undefined;
  #client: string | undefined;
  #clientName = '';
  #helo: string | undefined;
  /** The macros that were sent for the MAIL to come. */
  #mailMacros: string[] = [];
  #transaction: Transaction | undefined;
  /** Postfix's id for the current message, once it has told it. */
  queueId: string | undefined;

  constructor(events: SessionEvents, transport: Transport) {
    this.#events = events;
    this.#transport = transport;
  }

  /** Between MAIL and the last reply. */
  get busy(): boolean {
    return this.#transaction !== undefined;
  }

  receive({ command, data }: Frame): void {
    if (command !== Command.OPTNEG && this.#options === undefined) {
      throw new ProtocolError('the peer did not start by offering options');
    }
    switch (command) {
      case Command.OPTNEG:
        this.#negotiate(data);
        break;
      case Command.MACRO:
        if (data[0] === Command.MAIL) this.#mailMacros = stringsOf(data.subarray(1));
        else if (this.busy) this.queueId ??= macroValue(stringsOf(data.subarray(1)), Macro.QUEUE_ID);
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
        if (this.#current().isReleased) this.#endWith(CONTINUE);
        else this.#events.end();
        break;
      case Command.ABORT:
      case Command.QUIT_NC:
        this.#abort();
        break;
      case Command.QUIT:
        this.#abort();
        this.#events.quit();
        break;
      default:
        if (!(command in NO_REPLY)) throw new ProtocolError(`unknown command 0x${command.toString(16)}`);
    }
    if (command in NO_REPLY && !this.#agreed(NO_REPLY[command])) this.#events.reply(CONTINUE);
  }

  /** Answers the end of the message, in one write. */
  conclude(result: Instruction | Refusal): void {
    if (result instanceof Refusal) this.#endWith(refusalFrame(result));
    else this.#endWith(result.action === 'tag' ? this.#tag(result.header) : DISCARD);
  }

  #endWith(lastReply: Buffer): void {
    this.#events.reply(lastReply);
    this.#transaction = undefined;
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
    this.#abort();
    const { options, reply } = negotiate(offer, this.#transport);
    this.#options = options;
    this.#events.reply(reply);
  }

  #agreed(option: number): boolean {
    return ((this.#options ?? 0) & option) !== 0;
  }

  #current(): Transaction {
    if (!this.#transaction) throw new ProtocolError('part of a message came before MAIL');
    return this.#transaction;
  }

  #mail(data: Buffer): void {
    this.#abort();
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
    this.queueId = macroValue(this.#mailMacros, Macro.QUEUE_ID);
    this.#mailMacros = [];
    const head = new Head((lines) => this.#events.content(lines));
    this.#transaction = {
      envelope,
      isReleased,
      stage: 'envelope',
      recipientBytes: 0,
      head,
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
      if (!transaction.isReleased) this.#events.begin(transaction.envelope);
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
    transaction.head.add(data, nameEnd, !this.#agreed(Option.HDR_LEADSPC));
  }

  #body(data: Buffer): void {
    const transaction = this.#begun();
    if (transaction.stage === 'head') {
      transaction.stage = 'body';
      transaction.head.end();
    }
    if (data.length > 0) this.#events.content(data);
  }

  #abort(): void {
    if (this.#transaction && this.#transaction.stage !== 'envelope') this.#events.abort();
    this.#transaction = undefined;
  }
}
