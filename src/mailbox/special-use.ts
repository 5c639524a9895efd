// What a mail folder is for, by its name or its IMAP flags. Every command knows Junk and Trash from here.
import { createRequire } from 'node:module';
import type { Label } from '../message/example.ts';

/** In the words of RFC 6154 §2, with `\Inbox` for where mail is delivered. */
export type Use = string | undefined;

/** Folder names that imapflow's table lacks, as patterns. */
export const NAMES = Object.entries({
  '\\Inbox': 'inbox|unsure',
  '\\Archive': 'ham|good|(not?|non)[ _-]?(spam|junk)',
  '\\Sent': 'outbox|unsent messages|templates|sent-.*',
  '\\Trash': 'expunged|recycle bin|rubbish|wastebasket|已删除|已刪除的郵件|削除済み',
  '\\Junk': 'quarantine|bulk|spambox|spamverdacht|unerwünscht|indésirable|垃圾箱',
  '\\All': 'all mail',
}).map(([use, names]) => ({ use, pattern: new RegExp(`^(${names})$`, 'i') }));

const FLAGS = ['\\Trash', '\\Junk', '\\Drafts', '\\Sent', '\\All', '\\Flagged', '\\Important', '\\Archive'];

const NEVER: Record<string, string> = {
  '\\Trash': 'people delete spam and good mail alike',
  '\\Sent': 'outgoing mail is not collected',
  '\\Drafts': 'outgoing mail is not collected',
  '\\All': 'it shows the mail of other folders',
  '\\Flagged': 'it shows the mail of other folders',
  '\\Important': 'it shows the mail of other folders',
};

/** Thunderbird's subfolders, and exported mbox files. */
const SUFFIX = /(\.(sbd|mbox|mbx))?(\.(gz|bz2|zst))?$/i;
/** What mbsync and OfflineIMAP keep of a folder's IMAP path. */
const NAMESPACE = /^(inbox|\[[^\]]+\])\./i;

let table: typeof import('imapflow/lib/special-use.js') | undefined;

/** By its name, in any of the languages that mail clients use. */
export function useOfName(name: string): Use {
  const own = NAMES.find(({ pattern }) => pattern.test(name.normalize()));
  if (own) return own.use;
  // On first use, since a command that reads one message needs no names.
  table ??= createRequire(import.meta.url)('imapflow/lib/special-use.js');
  return table?.specialUse(false, { name, flags: new Set() }).flag ?? undefined;
}

/** By the flags that an IMAP server lists it with, in any case, or else by its name. */
export function useOfMailbox({ name, flags }: { name: string; flags: Set<string> }): Use {
  const listed = [...flags].map((flag) => flag.toLowerCase());
  return FLAGS.find((flag) => listed.includes(flag.toLowerCase())) ?? useOfName(name);
}

/** By the name of its file or directory, which IMAP servers write in modified UTF-7 (RFC 3501 §5.1.3). */
export function useOfFile(name: string): Use {
  const decoded = name.replace(/&([A-Za-z\d+,]+)-/g, (_, base64: string) =>
    new TextDecoder('utf-16be').decode(Buffer.from(base64.replaceAll(',', '/'), 'base64')),
  );
  return useOfName(decoded.replace(SUFFIX, '').replace(NAMESPACE, ''));
}

/** Why a folder that was reached by a wildcard or a walk does not get the label, if it does not. */
export function whyLeftOut(use: Use, label: Label | undefined): string | undefined {
  if (use === '\\Junk') return label === 'spam' ? undefined : 'spam is kept there';
  return use && NEVER[use];
}
