// What the views share: toasts, dialogs, the counts on the tabs, and a few small components.
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Tally } from '../api.ts';

export interface Toast {
  text: string;
  isError?: boolean;
}

export interface Question {
  title: string;
  body: ComponentChildren;
  /** The words on the button that says yes. Without them there is nothing to decide. */
  yes?: string;
  no?: string;
  tone?: 'spam' | 'ham';
}

export interface Shell {
  say(toast: Toast): void;
  ask(question: Question): Promise<boolean>;
  count(tally: Tally): void;
}

export function Dialog(props: Question & { onAnswer(isYes: boolean): void }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const answer = (value: string): void => dialog.current?.close(value);
  return (
    <dialog
      ref={dialog}
      aria-labelledby="question"
      onClose={() => props.onAnswer(dialog.current?.returnValue === 'yes')}
    >
      <h2 id="question">{props.title}</h2>
      <div class="dialog-body">{props.body}</div>
      <div class="dialog-buttons">
        {props.yes && (
          <button type="button" class={`button solid ${props.tone ?? ''}`} onClick={() => answer('yes')}>
            {props.yes} <kbd>Enter</kbd>
          </button>
        )}
        <button type="button" class="button" onClick={() => answer('no')}>
          {props.no ?? 'Cancel'} <kbd>Esc</kbd>
        </button>
      </div>
    </dialog>
  );
}

export function Empty(props: { sign?: string; title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      {props.sign && (
        <div class="empty-sign" aria-hidden="true">
          {props.sign}
        </div>
      )}
      <h2>{props.title}</h2>
      <p>{props.children}</p>
    </div>
  );
}

/** A name and its value, in a `dl`. */
export function Term({ name, children }: { name: string; children: ComponentChildren }): VNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}
