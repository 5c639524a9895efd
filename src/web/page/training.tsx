// What was trained lately, and the way to take it back: by message, by run, or a whole source.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../counted.ts';
import type { Lesson } from '../recent-labels.ts';
import type { ForgetAnswer, MessageAnswer, TrainingAnswer } from '../responses.ts';
import { call } from './client.ts';
import { useAnswer } from './hooks.ts';
import { useListing } from './mail-list.ts';
import { MailPanes } from './mail-panes.tsx';
import { Message } from './message.tsx';
import { Empty, useShell } from './prompts.tsx';

export function Training(): VNode {
  const shell = useShell();
  const [source, setSource] = useState('');
  const listing = useListing<TrainingAnswer, Lesson>({
    path: `training?${new URLSearchParams(source ? { source } : {})}`,
    rowsOf: ({ lessons }) => lessons,
  });
  const { answer, current, targets } = listing;
  const message = useAnswer<MessageAnswer>(current && `messages/${current.id}`);
  const sources = answer?.sources ?? [];
  const total = sources
    .filter((each) => !source || each.source === source)
    .reduce((sum, { spam, ham }) => sum + spam + ham, 0);

  async function undo(): Promise<undefined> {
    const unkept = targets.filter((lesson) => lesson.source !== 'review').length;
    const question = {
      title: `Undo ${counted(targets.length, 'label')}?`,
      body: 'Mail that is left without a label is forgotten. Only what came from the queue goes back to it.',
      yes: 'Undo',
    };
    if (unkept > 0 && !(await shell.ask(question))) return;
    const makerOf = ({ source, run }: Lesson): string => JSON.stringify({ source, run });
    for (const maker of new Set(targets.map(makerOf))) {
      const ids = targets.filter((lesson) => makerOf(lesson) === maker).map(({ id }) => id);
      await call('training/undo', { ids, ...JSON.parse(maker) });
    }
    shell.say({ text: `Undid ${counted(targets.length, 'label')}.` });
  }

  /** `what` names the selection, and `scope` says in a sentence what it covers. */
  async function forget(
    selection: { source: string } | { run?: string },
    what: string,
    scope: string,
  ): Promise<undefined> {
    const { undone, kept } = await call<ForgetAnswer>('training/forget', { ...selection, dryRun: true });
    const isWanted = await shell.ask({
      title: `Undo ${counted(undone, 'label')}?`,
      body: `${scope} ${counted(undone - kept, 'message is', 'messages are')} forgotten for good, and ${counted(kept, 'keeps', 'keep')} another label.`,
      yes: 'Undo them all',
      tone: 'spam',
    });
    if (!isWanted) return;
    const done = await call<ForgetAnswer>('training/forget', selection);
    shell.say({ text: `Undid ${counted(done.undone, 'label')} from ${what}.` });
    setSource('');
  }

  function forgetRun(): Promise<undefined> {
    const run = current?.run;
    return forget(
      { run },
      `run ${run}`,
      `Run ${run} is taken back, and the labels that it overruled return.`,
    );
  }

  function forgetSource(): Promise<undefined> {
    return forget(
      { source },
      source,
      `Every label that ever came from ${source} is taken back, in whichever run.`,
    );
  }

  return (
    <MailPanes
      name="Recent training"
      listing={listing}
      hasMore={total > listing.rows.length}
      tools={
        <>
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
            <button type="button" class="button" onClick={() => listing.act(forgetSource)}>
              Undo this whole source…
            </button>
          )}
        </>
      }
      notesOf={(lesson) => (
        <>
          <span class={`tag ${lesson.label}`}>{lesson.label}</span>
          <bdi class="row-to">
            {lesson.user && `by ${lesson.user}, `}from {lesson.source}
            {lesson.run && `, run ${lesson.run}`}
          </bdi>
        </>
      )}
      actions={[
        { name: 'Undo label', key: 'u', isOff: targets.length === 0, run: () => listing.act(undo) },
        { name: 'Undo its run…', key: 'U', isOff: !current?.run, run: () => listing.act(forgetRun) },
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
