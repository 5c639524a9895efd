// Lists a group's members, so that one key labels nothing unseen. Any member can be read, or left out.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../counted.ts';
import type { GroupSummary, Member } from '../../review/display.ts';
import { toggled } from './mail-list.ts';

interface Props {
  group: GroupSummary;
  members: Member[];
  viewed: string;
  leftOut: string[];
  onView(id: string): void;
  onLeaveOut(ids: string[]): void;
}

const FIRST_SHOWN = 4;
const MORE_SHOWN = 200;

export function Members({ group, members, viewed, leftOut, onView, onLeaveOut }: Props): VNode {
  const [shown, setShown] = useState(FIRST_SHOWN);
  const ids = new Set(group.ids);
  const own = members.filter(({ id }) => ids.has(id));
  return (
    <section class="members" aria-label="What the group holds">
      <h3>
        {counted(group.ids.length, 'near copy', 'near copies')}
        <span class="faint">
          {' '}
          · {counted(group.senders, 'sender')} · {counted(group.subjects, 'subject')} · the least alike first
        </span>
      </h3>
      <ul>
        {own.slice(0, shown).map(({ id, from, subject, envelope, differs }) => (
          <li key={id} aria-current={id === viewed}>
            <input
              type="checkbox"
              aria-label={`Include the copy from ${from} to ${envelope.to.join(', ')}`}
              checked={!leftOut.includes(id)}
              onChange={() => onLeaveOut(toggled(leftOut, id))}
            />
            <button type="button" onClick={() => onView(id)}>
              <bdi>{from}</bdi>
              <bdi>{group.subjects > 1 ? subject : `to ${envelope.to.join(', ')}`}</bdi>
              <bdi class="differs">{differs?.length ? `+ ${differs.join(' ')}` : ''}</bdi>
            </button>
          </li>
        ))}
      </ul>
      {own.length > shown && (
        <button type="button" class="plain" onClick={() => setShown(shown + MORE_SHOWN)}>
          Show {own.length - shown > MORE_SHOWN ? 'more of ' : ''}the other{' '}
          {(own.length - shown).toLocaleString('en')}
        </button>
      )}
    </section>
  );
}
