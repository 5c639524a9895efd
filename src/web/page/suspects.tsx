// The labels that look wrong, with a key to correct or confirm each.
import type { VNode } from 'preact';
import { counted } from '../../counted.ts';
import type { Label } from '../../message/example.ts';
import type { SuspectLabel } from '../../training/suspects.ts';
import type { Answer, MessageResponse } from '../api.ts';
import { call } from './client.ts';
import { score } from './format.ts';
import { useFetched } from './hooks.ts';
import { useListing } from './mail-list.ts';
import { MailPanes } from './mail-panes.tsx';
import { Message } from './message.tsx';
import { Empty, type Shell } from './shell.tsx';

/** `choices` switches between the Training view's lists. */
export function Suspects({ shell, choices }: { shell: Shell; choices: VNode }): VNode {
  const listing = useListing<Answer<'/training/suspects'>, SuspectLabel>(shell, {
    path: 'training/suspects?',
    rowsOf: ({ suspects }) => suspects,
  });
  const { answer, current, targets } = listing;
  const message = useFetched<MessageResponse>(current && `messages/${current.id}`);

  async function relabel(label: Label): Promise<void> {
    const ids = targets.map(({ id }) => id);
    const { labelled } = await call<Answer<'/training/label'>>('training/label', { ids, label });
    shell.say({ text: `Labelled ${counted(labelled, 'message')} as ${label}.` });
  }

  return (
    <MailPanes
      name="Labels that look wrong"
      listing={listing}
      hasMore={(answer?.total ?? 0) > listing.rows.length}
      tools={
        <>
          {choices}
          {answer && answer.total > 0 && (
            <p class="faint">The rest of the training contradicts {counted(answer.total, 'label')}.</p>
          )}
        </>
      }
      notesOf={({ label, spamicity, labeller, isLeftOut }) => (
        <>
          <span class={`tag ${label}`}>{label}</span>
          {isLeftOut && <span class="tag">left out</span>}
          <bdi class="row-to">
            would score {score(spamicity)}, from {labeller}
          </bdi>
        </>
      )}
      actions={[
        { name: 'Spam', key: 's', tone: 'spam', run: () => relabel('spam') },
        { name: 'Ham', key: 'h', tone: 'ham', run: () => relabel('ham') },
      ]}
      empty={
        <Empty title="No label to check">
          Each fit of the scorer <code>margin</code> lists those that the rest of the training contradicts.
        </Empty>
      }
    >
      <Message fetched={message} />
    </MailPanes>
  );
}
