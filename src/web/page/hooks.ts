// Hooks for keyboard shortcuts, and for fetching from the API.
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { reasonOf } from '../../errors.ts';
import { call } from './client.ts';

/** Only moving repeats, so that a key held down cannot label mail that nobody saw. */
const REPEATING = new Set(['j', 'k', 'J', 'K', 'ArrowDown', 'ArrowUp']);

/** Keys act unless somebody is typing, or a dialog is open. */
export function useKeys(actions: Record<string, (() => unknown) | undefined>): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const action = actions[event.key];
      const isTyping = (event.target as Element).matches('input:not([type=checkbox]), select');
      if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      if (document.querySelector('dialog[open]')) return;
      event.preventDefault();
      if (!event.repeat || REPEATING.has(event.key)) action();
    };
    document.addEventListener('keydown', onKey);
    return () => document.removeEventListener('keydown', onKey);
  });
}

export interface Fetched<Body> {
  answer?: Body;
  error?: string;
}

/** Empty until the answer for this very path has come. */
export function useFetched<Body>(path: string | undefined): Fetched<Body> {
  const [fetched, setFetched] = useState<Fetched<Body> & { path?: string }>({});
  useEffect(() => {
    if (!path) return;
    let isWanted = true;
    call<Body>(path).then(
      (answer) => isWanted && setFetched({ path, answer }),
      (error) => isWanted && setFetched({ path, error: reasonOf(error) }),
    );
    return () => {
      isWanted = false;
    };
  }, [path]);
  return fetched.path === path ? fetched : {};
}
