// The review queue: a key for each group.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { counted } from '../../counted.ts';
import type { Label } from '../../message/example.ts';
import type { GroupSummary } from '../../review/display.ts';
import type { ReviewStatus } from '../../review/queue.ts';
import type { Answer, MessageResponse } from '../api.ts';
import { call } from './client.ts';
import { Members } from './group-members.tsx';
import { useFetched } from './hooks.ts';
import { useListing } from './mail-list.ts';
import { MailPanes, Search } from './mail-panes.tsx';
import { Gauge, Message } from './message.tsx';
import { releaseAll } from './release.ts';
import { Empty, type Shell } from './shell.tsx';

/** What can be undone, oldest first. It outlasts a visit to another view. */
const steps: { ids: string[]; what: Label | 'skip' }[] = [];

function Notes({ group, answer }: { group: GroupSummary; answer: Answer<'/queue'> }): VNode {
  return (
    <>
      <Gauge spamicity={group.spamicity} cutoffs={answer.cutoffs} />
      {group.ids.length > 1 && <span class="tag count">{counted(group.ids.length, 'copy', 'copies')}</span>}
      {group.senders > 1 && <span class="tag">{counted(group.senders, 'sender')}</span>}
      {group.held > 0 && <span class="tag unsure">held</span>}
      {group.skipped && <span class="tag">skipped</span>}
    </>
  );
}

function Nothing({
  answer,
  search,
  show,
}: {
  answer: Answer<'/queue'>;
  search: string;
  show: string;
}): VNode {
  if (answer.work.reading > 0) return <Empty title="Reading the queue…" />;
  if (search) {
    return (
      <Empty title="Nothing matches">
        Every word must be there. <code>from:</code>, <code>to:</code> or <code>subject:</code> says where.
      </Empty>
    );
  }
  if (show === 'sure') {
    return (
      <Empty title="Nothing has become sure">Mail moves here, untrained, when your labels settle it.</Empty>
    );
  }
  return (
    <Empty sign="✓" title="Nothing to review">
      {answer.tally.sure > 0
        ? `The filter has become sure of the other ${counted(answer.tally.sure, 'message')}.`
        : 'Mail that the filter is unsure of will wait here for your word.'}
    </Empty>
  );
}

export function Queue({ shell }: { shell: Shell }): VNode {
  const [search, setSearch] = useState('');
  const [show, setShow] = useState<ReviewStatus>('open');
  const listing = useListing<Answer<'/queue'>, GroupSummary>(shell, {
    path: `queue?${new URLSearchParams({ search, show })}`,
    rowsOf: ({ groups }) => groups,
    isLive: true,
    isPartial: ({ work }) => work.reading > 0,
  });
  const { answer, current, picked } = listing;

  const [opened, setOpened] = useState('');
  const viewed = current?.ids.includes(opened) ? opened : current?.id;
  // A copy stays left out until its group is dealt with, wherever the cursor goes meanwhile.
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const isGroup = Boolean(current && current.ids.length > 1);
  const message = useFetched<MessageResponse>(viewed && `messages/${viewed}`);
  const members = useFetched<Answer<'/queue/:id/members'>>(
    isGroup ? `queue/${current?.id}/members?of=${current?.ids.length}` : undefined,
  );

  // A full queue may drop a message after it was listed and before it was fetched. Then list anew.
  useEffect(() => {
    if (message.error && picked.length === 0) void listing.act({ run: async () => undefined });
  }, [message.error]);

  const targets = listing.targets.map((group) => ({
    ...group,
    ids: group.ids.filter((id) => group.ids.length === 1 || !leftOut.includes(id)),
  }));
  const ids = targets.flatMap((group) => group.ids);
  const isSeen = picked.length > 0 || Boolean(message.answer && (!isGroup || members.answer));
  const isOff = ids.length === 0 || !isSeen;
  const howMany = ids.length > 1 ? ` × ${ids.length.toLocaleString('en')}` : '';

  async function offerRelease(held: string[]): Promise<void> {
    const isWanted = await shell.ask({
      title: `Release ${counted(held.length, 'held message')}?`,
      body: 'This mail was held back as Unsure, so its recipients do not have it yet.',
      yes: 'Release',
      no: 'Keep held',
      tone: 'ham',
    });
    if (!isWanted) return;
    // A delivery cannot be undone.
    steps.pop();
    await releaseAll(held, shell);
  }

  async function label(label: Label): Promise<void> {
    const { labelled, held } = await call<Answer<'/queue/label'>>('queue/label', { ids, label });
    steps.push({ ids: labelled, what: label });
    setLeftOut(leftOut.filter((id) => !listing.targets.some((group) => group.ids.includes(id))));
    shell.say({ text: `Trained ${counted(labelled.length, 'message')} as ${label}.` });
    if (held.length > 0) await offerRelease(held);
  }

  async function skip(): Promise<void> {
    await call('queue/skip', { ids });
    steps.push({ ids, what: 'skip' });
    shell.say({ text: `Put ${counted(ids.length, 'message')} last.` });
  }

  async function undo(): Promise<void> {
    const { ids, what } = steps[steps.length - 1];
    await (what === 'skip' ? call('queue/skip', { ids, skipped: false }) : call('training/undo', { ids }));
    steps.pop();
    shell.say({ text: `Undone: ${what} on ${counted(ids.length, 'message')}.` });
  }

  return (
    <MailPanes
      name="Review queue"
      listing={{ ...listing, targets }}
      hasMore={Boolean(answer && answer.total > answer.groups.length)}
      tools={
        <>
          <Search value={search} onChange={setSearch} />
          <div class="choices">
            <button type="button" aria-pressed={show === 'open'} onClick={() => setShow('open')}>
              To review <b>{answer?.tally.open.toLocaleString('en')}</b>
            </button>
            <button type="button" aria-pressed={show === 'sure'} onClick={() => setShow('sure')}>
              Now sure <b>{answer?.tally.sure.toLocaleString('en')}</b>
            </button>
          </div>
          {answer?.missing && (
            <p class="notice">All mail is Unsure for now: {answer.missing}, or label mail here.</p>
          )}
          {answer && answer.work.reading > 0 && (
            <p class="faint">Reading {answer.work.reading.toLocaleString('en')} more…</p>
          )}
        </>
      }
      notesOf={(group) => answer && <Notes group={group} answer={answer} />}
      actions={[
        { name: `Spam${howMany}`, key: 's', tone: 'spam', isOff, run: () => label('spam') },
        { name: `Ham${howMany}`, key: 'h', tone: 'ham', isOff, run: () => label('ham') },
        { name: 'Skip', key: 'n', isOff: ids.length === 0, run: skip },
        { name: 'Undo', key: 'u', isOff: steps.length === 0, run: undo, focus: steps.at(-1)?.ids[0] },
      ]}
      empty={answer && <Nothing answer={answer} search={search} show={show} />}
    >
      <Message fetched={message}>
        {current && viewed && members.answer && (
          <Members
            key={current.id}
            group={current}
            members={members.answer.members}
            viewed={viewed}
            leftOut={leftOut}
            onView={setOpened}
            onLeaveOut={setLeftOut}
          />
        )}
      </Message>
    </MailPanes>
  );
}
