// What was trained lately, and the way to take it back: by message, by run, or a whole source.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../counted.ts';
import type { Answer, MessageResponse } from '../api.ts';
import type { RecentLabel } from '../recent-labels.ts';
import { call } from './client.ts';
import { useFetched } from './hooks.ts';
import { useListing } from './mail-list.ts';
import { MailPanes } from './mail-panes.tsx';
import { Message } from './message.tsx';
import { Empty, type Shell } from './shell.tsx';
import { Suspects } from './suspects.tsx';

export function Training({ shell }: { shell: Shell }): VNode {
  const [showsSuspects, setShowsSuspects] = useState(false);
  const choices = (
    <div class="choices">
      <button type="button" aria-pressed={!showsSuspects} onClick={() => setShowsSuspects(false)}>
        Recent
      </button>
      <button type="button" aria-pressed={showsSuspects} onClick={() => setShowsSuspects(true)}>
        Look wrong
      </button>
    </div>
  );
  const List = showsSuspects ? Suspects : Recent;
  return <List shell={shell} choices={choices} />;
}

function Recent({ shell, choices }: { shell: Shell; choices: VNode }): VNode {
  const [source, setSource] = useState('');
  const listing = useListing<Answer<'/training'>, RecentLabel>(shell, {
    path: `training?${new URLSearchParams(source ? { source } : {})}`,
    rowsOf: ({ lessons }) => lessons,
  });
  const { answer, current, targets } = listing;
  const message = useFetched<MessageResponse>(current && `messages/${current.id}`);
  const sources = answer?.sources ?? [];
  const total = sources
    .filter((each) => !source || each.source === source)
    .reduce((sum, { spam, ham }) => sum + spam + ham, 0);

  const undoing = {
    title: `Undo ${counted(targets.length, 'label')}?`,
    body: 'Mail that is left without a label is forgotten. Only what came from the queue goes back to it.',
    yes: 'Undo',
  };
  const isAllReviewed = targets.every((recent) => recent.source === 'review');

  async function undo(): Promise<void> {
    const makerOf = ({ source, run }: RecentLabel): string => JSON.stringify({ source, run });
    for (const maker of new Set(targets.map(makerOf))) {
      const ids = targets.filter((recent) => makerOf(recent) === maker).map(({ id }) => id);
      await call('training/undo', { ids, ...JSON.parse(maker) });
    }
    shell.say({ text: `Undid ${counted(targets.length, 'label')}.` });
  }

  /** Takes back the whole run of the message in view, or the whole source that is chosen. */
  async function forget(whole: 'run' | 'source'): Promise<void> {
    const selection = whole === 'run' ? { run: current?.run } : { source };
    const name = selection.source ?? `run ${selection.run}`;
    const scope = selection.run
      ? `Run ${selection.run} is taken back, and the labels that it overruled return.`
      : `Every label that ever came from ${source} is taken back, in whichever run.`;
    const { undone, kept } = await call<Answer<'/training/forget'>>('training/forget', {
      ...selection,
      dryRun: true,
    });
    const isWanted = await shell.ask({
      title: `Undo ${counted(undone, 'label')}?`,
      body: `${scope} ${counted(undone - kept, 'message is', 'messages are')} forgotten for good, and ${counted(kept, 'keeps', 'keep')} another label.`,
      yes: 'Undo them all',
      tone: 'spam',
    });
    if (!isWanted) return;
    const done = await call<Answer<'/training/forget'>>('training/forget', selection);
    shell.say({ text: `Undid ${counted(done.undone, 'label')} from ${name}.` });
    setSource('');
  }

  return (
    <MailPanes
      name="Recent training"
      listing={listing}
      hasMore={total > listing.rows.length}
      tools={
        <>
          {choices}
          <select
            aria-label="Source"
            value={source}
            onChange={({ currentTarget }) => setSource(currentTarget.value)}
          >
            <option value="">Every source</option>
            {sources.map(({ source, spam, ham }) => (
              <option key={source} value={source}>
                {source} ({spam.toLocaleString('en')} spam, {ham.toLocaleString('en')} ham)
              </option>
            ))}
          </select>
          {source && (
            <button type="button" class="button" onClick={() => listing.act({ run: () => forget('source') })}>
              Undo this whole source…
            </button>
          )}
        </>
      }
      notesOf={(recent) => (
        <>
          <span class={`tag ${recent.label}`}>{recent.label}</span>
          <bdi class="row-to">
            {recent.user && `by ${recent.user}, `}from {recent.source}
            {recent.run && `, run ${recent.run}`}
          </bdi>
        </>
      )}
      actions={[
        { name: 'Undo label', key: 'u', question: isAllReviewed ? undefined : undoing, run: undo },
        { name: 'Undo its run…', key: 'U', isOff: !current?.run, run: () => forget('run') },
      ]}
      empty={
        <Empty title="Nothing is trained yet">
          Label mail in the queue, or run <code>bogogate train --spam PATH --ham PATH</code>.
        </Empty>
      }
    >
      <Message fetched={message} />
    </MailPanes>
  );
}
