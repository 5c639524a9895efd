// Held mail, of every host. Nothing here can be undone, so each action asks first.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../counted.ts';
import type { Answer, HeldSummary, MessageResponse } from '../api.ts';
import { call } from './client.ts';
import { score } from './format.ts';
import { useFetched } from './hooks.ts';
import { useListing } from './mail-list.ts';
import { MailPanes, Search } from './mail-panes.tsx';
import { Message } from './message.tsx';
import { releaseAll } from './release.ts';
import { Empty, type Question, type Shell } from './shell.tsx';

function Notes({ held }: { held: HeldSummary }): VNode {
  return (
    <>
      <span class={`tag ${held.band.toLowerCase()}`}>
        {held.band} {score(held.spamicity)}
      </span>
      {held.label && <span class={`tag ${held.label}`}>labelled {held.label}</span>}
      {held.host && <span class="tag">on {held.host}</span>}
      <bdi class="row-to">to {held.envelope.to.join(', ')}</bdi>
    </>
  );
}

export function Quarantine({ shell }: { shell: Shell }): VNode {
  const [search, setSearch] = useState('');
  const listing = useListing<Answer<'/held'>, HeldSummary>(shell, {
    path: `held?${new URLSearchParams({ search })}`,
    rowsOf: ({ messages }) => messages,
    isLive: true,
  });
  const { answer, current, targets } = listing;
  const message = useFetched<MessageResponse>(current && `held/${current.id}`);
  const ids = targets.map(({ id }) => id);
  const these = counted(ids.length, 'message');
  const good = targets.filter(({ label }) => label === 'ham').length;
  const caution = good > 0 ? ` Take care: ${counted(good, 'of them is', 'of them are')} labelled ham.` : '';

  async function remove(action: 'confirm' | 'delete'): Promise<void> {
    await call(`held/${action}`, { ids });
    shell.say({ text: action === 'confirm' ? `Trained ${these} as spam.` : `Deleted ${these}.` });
  }

  const confirming: Question = {
    title: `Confirm ${these} as spam?`,
    body: `The mail is trained as spam, and removed for good.${caution}`,
    yes: 'Confirm',
    tone: 'spam',
  };
  const releasing: Question = {
    title: `Release ${these}?`,
    body: 'The recipients get the mail, and it is trained as ham.',
    yes: 'Release',
    tone: 'ham',
  };
  const deleting: Question = {
    title: `Delete ${these}?`,
    body: `The mail is removed for good, untrained.${caution}`,
    yes: 'Delete',
    tone: 'spam',
  };
  return (
    <MailPanes
      name="Held mail"
      listing={listing}
      hasMore={Boolean(answer && answer.total > answer.messages.length)}
      tools={<Search value={search} onChange={setSearch} />}
      notesOf={(held) => <Notes held={held} />}
      actions={[
        { name: 'Spam', key: 's', tone: 'spam', question: confirming, run: () => remove('confirm') },
        { name: 'Release', key: 'r', tone: 'ham', question: releasing, run: () => releaseAll(ids, shell) },
        { name: 'Delete', key: 'd', question: deleting, run: () => remove('delete') },
      ]}
      empty={
        search ? (
          <Empty title="Nothing matches">No held mail has all those words.</Empty>
        ) : (
          <Empty sign="✓" title="Nothing is held">
            Spam waits here when the daemon runs with <code>--on-spam quarantine</code>.
          </Empty>
        )
      }
    >
      <Message fetched={message} />
    </MailPanes>
  );
}
