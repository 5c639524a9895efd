// The numbers of the milter protocol, version 6. It has no RFC: the names are those of libmilter's
// mfdef.h and mfapi.h, and the behaviour is that of Postfix's milter8.c.

export const VERSION = 6;

/** The peer broke the protocol or a limit. The connection ends, and Postfix takes its default action. */
export class ProtocolError extends Error {}

const code = (letter: string): number => letter.charCodeAt(0);

/** From the MTA (SMFIC_*). */
export const Command = {
  ABORT: code('A'),
  BODY: code('B'),
  CONNECT: code('C'),
  MACRO: code('D'),
  BODYEOB: code('E'),
  HELO: code('H'),
  QUIT_NC: code('K'),
  HEADER: code('L'),
  MAIL: code('M'),
  EOH: code('N'),
  OPTNEG: code('O'),
  QUIT: code('Q'),
  RCPT: code('R'),
  DATA: code('T'),
  UNKNOWN: code('U'),
} as const;

/** To the MTA (SMFIR_*). */
export const Reply = {
  CONTINUE: code('c'),
  DISCARD: code('d'),
  INSHEADER: code('i'),
  CHGHEADER: code('m'),
  REPLYCODE: code('y'),
} as const;

/** What a milter may do (SMFIF_*). */
export const Action = { ADDHDRS: 0x1, CHGHDRS: 0x10, SETSYMLIST: 0x100 } as const;

/** Steps that the MTA leaves out, and whether header values keep the white space after the colon (SMFIP_*). */
export const Option = { NOEOH: 0x40, NOUNKNOWN: 0x100, NODATA: 0x200, HDR_LEADSPC: 0x100000 } as const;

/** The steps that get a reply, each with the option that waives it (SMFIP_NR_*). */
export const NO_REPLY: Record<number, number> = {
  [Command.HEADER]: 0x80,
  [Command.CONNECT]: 0x1000,
  [Command.HELO]: 0x2000,
  [Command.MAIL]: 0x4000,
  [Command.RCPT]: 0x8000,
  [Command.DATA]: 0x10000,
  [Command.UNKNOWN]: 0x20000,
  [Command.EOH]: 0x40000,
  [Command.BODY]: 0x80000,
};

/** Steps for which a milter can name the macros that it wants (SMFIM_*). */
export const MacroStage = { ENVFROM: 2, EOM: 5 } as const;
