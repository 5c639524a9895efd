// A list of mail with a cursor and a selection, kept in step with the server. What a person has in view or
// has selected never changes under them: it stays as it was, in its place, until they act or move on.
import { useEffect, useRef, useState } from 'preact/hooks';
import { reasonOf } from '../../errors.ts';
import { SECOND } from '../../time.ts';
import type { Tally } from '../responses.ts';
import { call } from './client.ts';
import { useShell } from './prompts.tsx';

export interface Row {
  id: string;
  /** All the messages that it stands for, where it is a group. */
  ids?: string[];
}

export interface Feed<Answer, R> {
  /** With a query, to which the limit is added. */
  path: string;
  rowsOf(answer: Answer): R[];
  /** Whether to ask again by itself. */
  isLive?: boolean;
  /** Whether the server is still getting the list ready. */
  isPartial?(answer: Answer): boolean;
}

interface State<Answer, R> {
  answer?: Answer;
  error?: string;
  rows: R[];
  at: number;
  picked: string[];
}

export interface Listing<Answer, R> extends State<Answer, R> {
  current: R | undefined;
  /** What an action applies to: the selection, or else the row in view. */
  targets: R[];
  isBusy: boolean;
  moveTo(at: number): void;
  pick(ids: string[]): void;
  showMore(): void;
  /** Runs a change, and lists anew. If it gives a message's id, the cursor goes to that. */
  act(change: () => Promise<string | undefined>): Promise<void>;
}

const PAGE = 50;
const ASK_EVERY = 4 * SECOND;
const ASK_WHILE_PARTIAL = SECOND / 2;

export function idsOf(row: Row): string[] {
  return row.ids ?? [row.id];
}

function within(rows: Row[], at: number): number {
  return Math.max(0, Math.min(at, rows.length - 1));
}

function around<R extends Row>(old: State<unknown, R>, fresh: R[]): Pick<State<unknown, R>, 'rows' | 'at'> {
  const kept = [...old.rows.entries()].filter(([at, { id }]) => at === old.at || old.picked.includes(id));
  const keptIds = new Set(kept.flatMap(([, row]) => idsOf(row)));
  const rows = fresh.filter((row) => !idsOf(row).some((id) => keptIds.has(id)));
  for (const [at, row] of kept) rows.splice(at, 0, row);
  return { rows, at: within(rows, rows.indexOf(old.rows[old.at])) };
}

export function useListing<Answer extends { tally: Tally }, R extends Row>(
  feed: Feed<Answer, R>,
): Listing<Answer, R> {
  const shell = useShell();
  const [state, setState] = useState<State<Answer, R>>({ rows: [], at: 0, picked: [] });
  const [limit, setLimit] = useState(PAGE);
  const [isBusy, setBusy] = useState(false);
  const isActing = useRef(false);
  const latest = useRef({ request: 0, address: '', path: '' });
  latest.current.address = `${feed.path}&limit=${limit}`;
  const isPartial = Boolean(state.answer && feed.isPartial?.(state.answer));

  type Arrange = (old: State<Answer, R>, fresh: R[]) => Partial<State<Answer, R>>;
  async function load(arrange: Arrange): Promise<void> {
    const request = ++latest.current.request;
    try {
      const answer = await call<Answer>(latest.current.address);
      if (request !== latest.current.request) return;
      const rows = feed.rowsOf(answer);
      shell.count(answer.tally);
      setState((old) => ({ ...old, answer, error: undefined, rows, ...arrange(old, rows) }));
    } catch (error) {
      setState((old) => ({ ...old, error: reasonOf(error) }));
    }
  }

  /** Until the list for a new search has come, nothing of the old one is kept. */
  const inStep = (): Arrange => {
    if (latest.current.path === feed.path) return around;
    return () => {
      latest.current.path = feed.path;
      return { at: 0, picked: [] };
    };
  };

  useEffect(() => void load(inStep()), [feed.path, limit]);
  useEffect(() => {
    if (!feed.isLive) return;
    const askAgain = (): unknown => document.hidden || isActing.current || load(inStep());
    const timer = setTimeout(askAgain, isPartial ? ASK_WHILE_PARTIAL : ASK_EVERY);
    document.addEventListener('visibilitychange', askAgain);
    return () => {
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', askAgain);
    };
  }, [state, feed.path]);

  async function act(change: () => Promise<string | undefined>): Promise<void> {
    if (isActing.current) return;
    isActing.current = true;
    latest.current.request++;
    setBusy(true);
    const wanted = await change().catch((error) => void shell.say({ text: reasonOf(error), isFault: true }));
    await load((old, rows) => {
      const found = wanted ? rows.findIndex((row) => idsOf(row).includes(wanted)) : -1;
      const first = old.rows.findIndex(({ id }) => old.picked.includes(id));
      const place = first < 0 ? old.at : first;
      return { at: found < 0 ? within(rows, place) : found, picked: [] };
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
