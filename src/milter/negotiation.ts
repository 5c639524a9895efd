// The first exchange on a connection, which settles the steps and replies that are left out.
import { encodeFrame } from './frames.ts';
import { Action, Command, MacroStage, NO_REPLY, Option, ProtocolError, VERSION } from './protocol.ts';

/** The macros that we ask for. */
export const Macro = {
  LOGIN: '{auth_authen}',
  SERVER: 'j',
  REVERSE_NAME: '{client_ptr}',
  /** The release listener defines it, by `milter_macro_defaults`. No client can. */
  RELEASE: '{bogogate_release}',
  QUEUE_ID: 'i',
} as const;

const MAIL_MACROS = [Macro.LOGIN, Macro.SERVER, Macro.REVERSE_NAME, Macro.RELEASE].join(' ');

const NEEDED_ACTIONS = Action.ADDHDRS | Action.CHGHDRS;

const UNANSWERED = [Command.CONNECT, Command.HELO, Command.MAIL, Command.RCPT, Command.HEADER, Command.BODY];
const NO_REPLIES = UNANSWERED.reduce((options, command) => options | NO_REPLY[command], 0);
const WANTED_OPTIONS = Option.NOEOH | Option.NOUNKNOWN | Option.HDR_LEADSPC | NO_REPLIES;

export type Transport = 'tcp' | 'unix';

/** Gives the options in force, and the reply to the MTA's offer. Throws if we could not set the verdict. */
export function negotiate(offer: Buffer, transport: Transport): { options: number; reply: Buffer } {
  if (offer.length < 12) throw new ProtocolError('the offer of options is cut short');
  const version = Math.min(offer.readUInt32BE(0), VERSION);
  const offeredActions = offer.readUInt32BE(4);
  if (version < 2 || (offeredActions & NEEDED_ACTIONS) !== NEEDED_ACTIONS) {
    throw new ProtocolError('the MTA does not let a milter change headers; set milter_protocol = 6');
  }

  // Postfix writes the envelope and the content apart, under Nagle's algorithm. Unanswered, the envelope
  // waits 40 ms for its ACK, and the content with it; the reply to DATA carries that ACK at once.
  const wanted = transport === 'tcp' ? WANTED_OPTIONS : WANTED_OPTIONS | Option.NODATA;
  const options = offer.readUInt32BE(8) & wanted;

  // Naming the macros makes them come whatever the site's milter_*_macros say.
  const naming = offeredActions & Action.SETSYMLIST;
  const macros = naming ? [MacroStage.ENVFROM, MAIL_MACROS, MacroStage.EOM, Macro.QUEUE_ID] : [];
  const reply = encodeFrame(Command.OPTNEG, version, NEEDED_ACTIONS | naming, options, ...macros);
  return { options, reply };
}
