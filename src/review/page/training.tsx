// What was trained lately, and the way to take it back: by message, or a whole source.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../counted.ts';
import type { Lesson } from '../history.ts';
import type { MessageAnswer, TrainingAnswer } from '../web/answers.ts';
import { call } from './client.ts';
import { useAnswer } from './hooks.ts';
import { useListing } from './listing.ts';
import { Message } from './message.tsx';
import { Empty, useShell } from './shell.tsx';
import { Triage } from './triage.tsx';

interface Undone {
  undone: number;
}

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
    for (const source of new Set(targets.map((lesson) => lesson.source))) {
      const ids = targets.filter((lesson) => lesson.source === source).map(({ id }) => id);
      await call<Undone>('training/undo', { ids, source });
    }
    shell.say({ text: `Undid ${counted(targets.length, 'label')}.` });
  }

  async function forgetSource(): Promise<undefined> {
    const { undone } = await call<Undone>('training/forget', { source, dryRun: true });
    const isWanted = await shell.ask({
      title: `Undo ${counted(undone, 'label')}?`,
      body: `All that came from ${source}, or from a folder under it, is taken back for good.`,
      yes: 'Undo them all',
      tone: 'spam',
    });
    if (!isWanted) return;
    await call<Undone>('training/forget', { source });
    shell.say({ text: `Undid ${counted(undone, 'label')} from ${source}.` });
    setSource('');
  }

  return (
    <Triage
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
          </bdi>
        </>
      )}
      actions={[{ name: 'Undo label', key: 'u', isOff: targets.length === 0, run: () => listing.act(undo) }]}
      empty={
        <Empty title="Nothing is trained yet">
          Label mail in the queue, or run <code>bogogate train --spam PATH --ham PATH</code>.
        </Empty>
      }
    >
      <Message fetched={message} />
    </Triage>
  );
}
