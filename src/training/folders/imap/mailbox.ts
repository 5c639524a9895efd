// An IMAP mailbox as a folder. It is opened with EXAMINE (RFC 9051 §6.3.3) and fetched with BODY.PEEK
// (§6.4.5), so nothing changes, not even \Seen. Only a message that gives a label is fetched whole.
import type { FetchMessageObject, ImapFlow, MailboxObject } from 'imapflow';
import { junkKeyword } from '../../../mailbox/keywords.ts';
import { readMessage } from '../../../message/reader.ts';
import { MINUTE } from '../../../time.ts';
import { EVIDENCE_FIELDS, evidenceOf } from '../evidence.ts';
import {
  type Flags,
  type Folder,
  keySuffix,
  type Listing,
  MAX_MESSAGE_BYTES,
  type Observation,
} from '../folder.ts';

const HEADERS_AT_ONCE = 200;
/** Without CONDSTORE (RFC 7162) a new flag does not show in STATUS, so the stamp lapses this often. */
const LIST_ANYWAY_EVERY = 10 * MINUTE;

function hasFlag({ flags = new Set() }: FetchMessageObject, ...names: string[]): boolean {
  return [...flags].some((flag) => names.includes(flag.toLowerCase()));
}

function flagsOf(message: FetchMessageObject): Flags {
  return {
    seen: hasFlag(message, '\\seen'),
    answered: hasFlag(message, '\\answered'),
    keyword: junkKeyword(message.flags ?? []),
  };
}

export function mailboxContents(
  client: ImapFlow,
  path: string,
  user: string,
): Pick<Folder, 'stamp' | 'list'> {
  /** A UID means one message only under one UIDVALIDITY (RFC 9051 §2.3.1.1). */
  async function examine(uidValidity?: bigint): Promise<MailboxObject> {
    const isOpen = uidValidity !== undefined && client.mailbox && client.mailbox.path === path;
    const mailbox = isOpen
      ? (client.mailbox as MailboxObject)
      : await client.mailboxOpen(path, { readOnly: true });
    if (mailbox.uidValidity !== (uidValidity ?? mailbox.uidValidity))
      throw new Error(`${path} was renumbered`);
    return mailbox;
  }

  async function stamp(): Promise<string> {
    // RFC 9051 §6.3.11: STATUS is not for the mailbox that is open. After EXAMINE, CLOSE removes nothing (§6.4.1).
    if (client.mailbox) await client.mailboxClose();
    const query = { messages: true, uidNext: true, uidValidity: true, unseen: true, highestModseq: true };
    const status = await client.status(path, query);
    if (!status) throw new Error('the server does not give its status');
    const flags = status.highestModseq || `${status.unseen} ${Math.floor(Date.now() / LIST_ANYWAY_EVERY)}`;
    return `${status.uidValidity} ${status.uidNext} ${status.messages} ${flags}`;
  }

  function observationOf(key: string, listed: FetchMessageObject, fetched: FetchMessageObject): Observation {
    const { example } = readMessage(fetched.headers ?? Buffer.alloc(0));
    return {
      ...evidenceOf(example, `${fetched.size}`, user),
      key,
      ...flagsOf(listed),
      time: Date.now(),
      async read() {
        const { source } = (await client.fetchOne(listed.uid, { source: true }, { uid: true })) || {};
        return source?.length ? readMessage(source) : undefined;
      },
    };
  }

  async function list(): Promise<Listing> {
    const { uidValidity, exists } = await examine();
    const listed = new Map<string, FetchMessageObject>();
    for (const message of exists > 0 ? await client.fetchAll('1:*', { uid: true, flags: true }) : []) {
      if (hasFlag(message, '\\deleted', '\\draft')) continue;
      listed.set(`${uidValidity} ${message.uid}${keySuffix(flagsOf(message))}`, message);
    }
    return {
      keys: new Set(listed.keys()),
      async *observe(keys) {
        for (let start = 0; start < keys.length; start += HEADERS_AT_ONCE) {
          await examine(uidValidity);
          const some = keys.slice(start, start + HEADERS_AT_ONCE);
          const keyOf = new Map(some.map((key) => [listed.get(key)?.uid as number, key]));
          const query = { uid: true, size: true, headers: EVIDENCE_FIELDS };
          for (const fetched of await client.fetchAll([...keyOf.keys()], query, { uid: true })) {
            const key = keyOf.get(fetched.uid);
            // RFC 9051 §7.5.2: the server may also tell of flags that another client changed.
            if (!key || fetched.size === undefined) continue;
            if (fetched.size <= MAX_MESSAGE_BYTES)
              yield observationOf(key, listed.get(key) as FetchMessageObject, fetched);
            yield { done: key };
          }
        }
      },
    };
  }

  return { stamp, list };
}
