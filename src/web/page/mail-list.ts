// A list of mail with a cursor and a selection, kept in step with the server. What a person has in view or
// has selected never changes under them: it stays as it was, in its place, until they act or move on.
import { useEffect, useRef, useState } from 'preact/hooks';
import { reasonOf } from '../../errors.ts';
import { SECOND } from '../../time.ts';
import type { Tally } from '../api.ts';
import { call } from './client.ts';
import type { Question, Shell } from './shell.tsx';

export interface Row {
  id: string;
  /** All the messages that it stands for, where it is a group. */
  ids?: string[];
}

export interface Feed<Body, R> {
  /** The API path. It must have a query, to which the limit is added. */
  path: string;
  rowsOf(answer: Body): R[];
  /** Whether to poll. */
  isLive?: boolean;
  /** Whether the server is still getting the list ready. */
  isPartial?(answer: Body): boolean;
}

interface State<Body, R> {
  /** The feed that the rows came from. */
  path?: string;
  answer?: Body;
  error?: string;
  rows: R[];
  /** The cursor's row, and the ids of the selected rows. */
  at: number;
  picked: string[];
}

export interface Change {
  /** Asked first. */
  question?: Question;
  run(): Promise<unknown>;
  /** The message that the cursor goes to afterwards. */
  focus?: string;
}

export interface Listing<Body, R> extends State<Body, R> {
  current: R | undefined;
  /** What an action applies to: the selection, or else the row in view. */
  targets: R[];
  isBusy: boolean;
  moveTo(at: number): void;
  pick(ids: string[]): void;
  showMore(): void;
  /** Runs a change, and lists anew. */
  act(change: Change): Promise<void>;
}

const PAGE = 50;
const ASK_EVERY = 4 * SECOND;
const ASK_WHILE_PARTIAL = SECOND / 2;

export function idsOf(row: Row): string[] {
  return row.ids ?? [row.id];
}

export function toggled(ids: string[], id: string): string[] {
  return ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id];
}

function within(rows: Row[], at: number): number {
  return Math.max(0, Math.min(at, rows.length - 1));
}

/** Merges in a fresh list, but keeps the current and the selected rows as and where they were. */
function keepingPlace<R extends Row>(old: State<unknown, R>, fresh: R[]): State<never, R> {
  const kept = [...old.rows.entries()].filter(([at, { id }]) => at === old.at || old.picked.includes(id));
  const keptIds = new Set(kept.flatMap(([, row]) => idsOf(row)));
  const rows = fresh.filter((row) => !idsOf(row).some((id) => keptIds.has(id)));
  for (const [at, row] of kept) rows.splice(at, 0, row);
  return { rows, at: within(rows, rows.indexOf(old.rows[old.at])), picked: old.picked };
}

export function useListing<Body extends { tally: Tally }, R extends Row>(
  shell: Shell,
  feed: Feed<Body, R>,
): Listing<Body, R> {
  const [state, setState] = useState<State<Body, R>>({ rows: [], at: 0, picked: [] });
  const [limit, setLimit] = useState(PAGE);
  const [isBusy, setBusy] = useState(false);
  const isActing = useRef(false);
  const latest = useRef({ request: 0, path: '', limit });
  Object.assign(latest.current, { path: feed.path, limit });
  const isPartial = Boolean(state.answer && feed.isPartial?.(state.answer));

  async function load(arrange?: (old: State<Body, R>, fresh: R[]) => Partial<State<Body, R>>): Promise<void> {
    const request = ++latest.current.request;
    const { path, limit } = latest.current;
    try {
      const answer = await call<Body>(`${path}&limit=${limit}`);
      if (request !== latest.current.request) return;
      const rows = feed.rowsOf(answer);
      shell.count(answer.tally);
      setState((old) => {
        // The first list for a new search keeps nothing of the old one.
        const fresh = { path, answer, rows, at: 0, picked: [] };
        return old.path === path ? { ...fresh, ...(arrange ?? keepingPlace)(old, rows) } : fresh;
      });
    } catch (error) {
      setState((old) => ({ ...old, error: reasonOf(error) }));
    }
  }

  useEffect(() => void load(), [feed.path, limit]);
  useEffect(() => {
    if (!feed.isLive) return;
    const askAgain = (): unknown => document.hidden || isActing.current || load();
    const timer = setTimeout(askAgain, isPartial ? ASK_WHILE_PARTIAL : ASK_EVERY);
    document.addEventListener('visibilitychange', askAgain);
    return () => {
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', askAgain);
    };
  }, [state, feed.path]);

  async function act({ question, run, focus }: Change): Promise<void> {
    if ((question && !(await shell.ask(question))) || isActing.current) return;
    isActing.current = true;
    latest.current.request++;
    setBusy(true);
    await run().catch((error) => shell.say({ text: reasonOf(error), isError: true }));
    await load((old, rows) => {
      const found = focus ? rows.findIndex((row) => idsOf(row).includes(focus)) : -1;
      const first = old.rows.findIndex(({ id }) => old.picked.includes(id));
      const place = first < 0 ? old.at : first;
      return { at: found < 0 ? within(rows, place) : found };
    });
    isActing.current = false;
    setBusy(false);
  }

  const current = state.rows.at(state.at);
  const picked = state.rows.filter(({ id }) => state.picked.includes(id));
  const showMore = (): void => setLimit(limit + PAGE);
  return {
    ...state,
    current,
    targets: picked.length > 0 || !current ? picked : [current],
    isBusy,
    moveTo(at): void {
      if (at >= limit - 1) showMore();
      setState((old) => ({ ...old, at: within(old.rows, at) }));
    },
    pick: (ids) => setState((old) => ({ ...old, picked: [...new Set(ids)] })),
    showMore,
    act,
  };
}
