// The two panes that the queue, the quarantine and the training share: a list, and the mail in view with
// what can be done to it. On a narrow screen one shows at a time.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { counted } from '../../counted.ts';
import { ago, fullTime } from './format.ts';
import { useKeys } from './hooks.ts';
import { type Change, idsOf, type Listing, type Row, toggled } from './mail-list.ts';

export interface Action extends Change {
  name: string;
  key: string;
  tone?: 'spam' | 'ham';
  /** By default it is off while the list is empty. */
  isOff?: boolean;
}

type Mail = Row & { from: string; subject: string; time: number };

interface Props<R> {
  name: string;
  listing: Listing<unknown, R>;
  hasMore: boolean;
  /** Above the list. */
  tools: ComponentChildren;
  /** Under a row's subject. */
  notesOf(row: R): ComponentChildren;
  actions: Action[];
  empty: ComponentChildren;
  children: ComponentChildren;
}

export function Search({ value, onChange }: { value: string; onChange(search: string): void }): VNode {
  const input = useRef<HTMLInputElement>(null);
  useKeys({ '/': () => input.current?.select() });
  return (
    <div class="search">
      <input
        ref={input}
        type="search"
        value={value}
        maxLength={200}
        aria-label="Search by sender, recipient or subject"
        placeholder="Sender, recipient or subject"
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={({ key }) => (key === 'Enter' || key === 'Escape') && input.current?.blur()}
      />
      <kbd>/</kbd>
    </div>
  );
}

function Line({ mail }: { mail: Mail }): VNode {
  return (
    <>
      <span class="row-top">
        <bdi class="row-from">{mail.from || '(no sender)'}</bdi>
        <time title={fullTime(mail.time)}>{ago(mail.time)}</time>
      </span>
      <bdi class="row-subject">{mail.subject || '(no subject)'}</bdi>
    </>
  );
}

function Selection({ rows }: { rows: Mail[] }): VNode {
  return (
    <article class="message">
      <h2>{counted(rows.flatMap(idsOf).length, 'message')} selected</h2>
      <ul class="selection">
        {rows.map((row) => (
          <li key={row.id}>
            <Line mail={row} />
            {idsOf(row).length > 1 && (
              <span class="tag count">{counted(idsOf(row).length, 'copy', 'copies')}</span>
            )}
          </li>
        ))}
      </ul>
    </article>
  );
}

export function MailPanes<R extends Mail>(props: Props<R>): VNode {
  const { listing, actions } = props;
  const { rows, at, current, picked } = listing;
  const [isReading, setReading] = useState(false);
  const list = useRef<HTMLUListElement>(null);
  const reader = useRef<HTMLDivElement>(null);

  const toggle = (id: string): void => listing.pick(toggled(picked, id));
  const step = (by: number) => (): void => listing.moveTo(at + by);
  const extend = (by: number) => (): void => {
    listing.pick([...picked, ...[rows[at], rows[at + by]].flatMap((row) => row?.id ?? [])]);
    listing.moveTo(at + by);
  };
  const isOff = (action: Action): boolean => listing.isBusy || (action.isOff ?? listing.targets.length === 0);
  const perform = (action: Action) => (): unknown => isOff(action) || listing.act(action);
  useKeys({
    j: step(1),
    k: step(-1),
    ArrowDown: step(1),
    ArrowUp: step(-1),
    J: extend(1),
    K: extend(-1),
    x: () => current && toggle(current.id),
    a: () => listing.pick(rows.map(({ id }) => id)),
    Escape: () => listing.pick([]),
    PageDown: () => reader.current?.scrollBy(0, 0.8 * reader.current.clientHeight),
    PageUp: () => reader.current?.scrollBy(0, -0.8 * reader.current.clientHeight),
    ...Object.fromEntries(actions.map((action) => [action.key, perform(action)])),
  });
  useEffect(() => {
    list.current?.querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest' });
    reader.current?.scrollTo(0, 0);
  }, [current?.id]);

  const state = `${isReading && current ? 'is-reading' : ''} ${picked.length > 0 ? 'has-selection' : ''}`;
  return (
    <div class={`panes ${state} ${current ? '' : 'is-empty'}`}>
      <section class="list" aria-label={props.name}>
        <div class="tools">{props.tools}</div>
        {listing.error && (
          <p class="notice error" role="alert">
            {listing.error}
          </p>
        )}
        <ul class="rows" ref={list}>
          {rows.map((row, place) => (
            <li key={row.id} class="row" aria-current={place === at}>
              <label class="row-pick">
                <input
                  type="checkbox"
                  aria-label={`Select ${row.subject}`}
                  checked={picked.includes(row.id)}
                  onChange={() => toggle(row.id)}
                />
              </label>
              <button
                type="button"
                onClick={() => {
                  listing.moveTo(place);
                  setReading(true);
                }}
              >
                <Line mail={row} />
                <span class="row-notes">{props.notesOf(row)}</span>
              </button>
            </li>
          ))}
          {props.hasMore && (
            <li class="more">
              <button type="button" class="button" onClick={listing.showMore}>
                Show more
              </button>
            </li>
          )}
        </ul>
      </section>

      <section class="reader" aria-label="Message" ref={reader}>
        {picked.length > 0 && <Selection rows={listing.targets} />}
        {picked.length === 0 && (current ? props.children : listing.answer !== undefined && props.empty)}
      </section>
      <p class="unseen" aria-live="polite">
        {current && `${at + 1} of ${rows.length}: ${current.subject}, from ${current.from}`}
      </p>

      <div class="actions" role="toolbar" aria-label="Actions">
        <button
          type="button"
          class="button back"
          aria-label="Back to the list"
          onClick={() => setReading(false)}
        >
          ←
        </button>
        {actions.map((action) => (
          <button
            key={action.key}
            type="button"
            class={`button ${action.tone ? `solid ${action.tone}` : ''}`}
            aria-keyshortcuts={action.key}
            aria-disabled={isOff(action)}
            onClick={perform(action)}
          >
            {action.name} <kbd>{action.key}</kbd>
          </button>
        ))}
        <span class="hint">
          <kbd>j</kbd>
          <kbd>k</kbd> move <kbd>x</kbd> select <kbd>?</kbd> all keys
        </span>
      </div>
    </div>
  );
}
