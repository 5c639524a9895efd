// The frame around the views, for somebody who is signed in: tabs, toasts and dialogs.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { SECOND } from '../../time.ts';
import type { Tally } from '../api.ts';
import { signOut } from './client.ts';
import { useKeys } from './hooks.ts';
import { Overview } from './overview.tsx';
import { Quarantine } from './quarantine.tsx';
import { Queue } from './queue.tsx';
import { Dialog, type Question, type Shell, Term, type Toast } from './shell.tsx';
import { Training } from './training.tsx';

const VIEWS: { name: string; View: (props: { shell: Shell }) => VNode; count?: keyof Tally }[] = [
  { name: 'Queue', View: Queue, count: 'open' },
  { name: 'Quarantine', View: Quarantine, count: 'held' },
  { name: 'Training', View: Training },
  { name: 'Overview', View: Overview },
];

const KEYS = [
  ['j k', 'Next, previous'],
  ['s h', 'Spam, ham'],
  ['n', 'Not now: put it last'],
  ['u', 'Undo'],
  ['U', 'Undo a whole run of training'],
  ['r d', 'Release, delete held mail'],
  ['x', 'Select'],
  ['J K', 'Select and move'],
  ['a Esc', 'Select all that is listed, or none'],
  ['PgDn PgUp', 'Scroll the message'],
  ['/', 'Search'],
  ['1 2 3 4', 'Go to a view'],
];

const TOAST_STAYS = 4 * SECOND;

function hashOf(view: string): string {
  return `#${view.toLowerCase()}`;
}

function Keys(): VNode {
  return (
    <dl class="figures">
      {KEYS.map(([keys, meaning]) => (
        <Term key={keys} name={meaning}>
          {keys.split(' ').map((key) => (
            <kbd key={key}>{key}</kbd>
          ))}
        </Term>
      ))}
    </dl>
  );
}

export function Frame({ hash }: { hash: string }): VNode {
  const [tally, count] = useState<Tally | undefined>(undefined);
  const [toast, say] = useState<Toast | undefined>(undefined);
  const [asked, setAsked] = useState<(Question & { onAnswer(isYes: boolean): void }) | undefined>(undefined);
  const ask = (question: Question): Promise<boolean> =>
    new Promise<boolean>((onAnswer) => setAsked({ ...question, onAnswer })).finally(() =>
      setAsked(undefined),
    );
  const shown = VIEWS.find(({ name }) => hashOf(name) === hash) ?? VIEWS[0];
  const showKeys = (): unknown => ask({ title: 'Keys', body: <Keys />, no: 'Close' });

  useKeys({
    '?': showKeys,
    ...Object.fromEntries(VIEWS.map(({ name }, at) => [at + 1, () => location.assign(hashOf(name))])),
  });
  useEffect(() => {
    if (!toast || toast.isError) return;
    const timer = setTimeout(() => say(undefined), TOAST_STAYS);
    return () => clearTimeout(timer);
  }, [toast]);
  useEffect(() => {
    document.title = `${tally?.open ? `(${tally.open}) ` : ''}${shown.name} · bogogate`;
  }, [tally?.open, shown]);

  return (
    <>
      <header class="bar">
        <h1>
          <img src="icon.svg" alt="" /> <span>bogogate</span>
        </h1>
        <nav aria-label="Views">
          {VIEWS.map(({ name, count }) => (
            <a key={name} href={hashOf(name)} aria-current={name === shown.name ? 'page' : undefined}>
              {name} {count && tally?.[count] ? <b>{tally[count].toLocaleString('en')}</b> : undefined}
            </a>
          ))}
        </nav>
        <button type="button" class="plain keys" onClick={showKeys}>
          Keys
        </button>
        <button type="button" class="plain" onClick={() => signOut()}>
          Sign out
        </button>
      </header>
      <main>
        <shown.View shell={{ say, count, ask }} />
      </main>
      <div class="toasts" role="status">
        {toast && (
          <p class={toast.isError ? 'error' : ''}>
            {toast.text}
            {toast.isError && (
              <button type="button" class="button" onClick={() => say(undefined)}>
                Dismiss
              </button>
            )}
          </p>
        )}
      </div>
      {asked && <Dialog {...asked} />}
    </>
  );
}
