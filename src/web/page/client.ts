// Calls the API with the secret, which this browser keeps for this origin alone. A refusal throws an
// `Error` with the server's message, and a refused secret is dropped.
import { reasonOf } from '../../errors.ts';

const KEY = `bogogate secret ${location.pathname}`;

export const session = new EventTarget();

export function isSignedIn(): boolean {
  return localStorage.getItem(KEY) !== null;
}

/** Takes a sign-in link, or the secret alone. */
export function signIn(given: string): void {
  const secret = new URLSearchParams(given.split('#')[1]).get('secret') ?? given;
  localStorage.setItem(KEY, secret.replace(/[^!-~]/g, ''));
  session.dispatchEvent(new Event('change'));
}

export function signOut(reason?: string): void {
  localStorage.removeItem(KEY);
  session.dispatchEvent(new CustomEvent('change', { detail: reason }));
}

/** GET, or POST where there is a body. */
export async function call<Body>(path: string, body?: object): Promise<Body> {
  const secret = localStorage.getItem(KEY);
  const response = await fetch(`api/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { Authorization: `Bearer ${secret}`, 'Content-Type': 'application/json' },
    body: body && JSON.stringify(body),
  }).catch((error) => {
    throw new Error(`The daemon does not answer (${reasonOf(error)}).`);
  });
  if (response.ok) return response.json();
  if (response.status === 401 && secret === localStorage.getItem(KEY)) {
    signOut('That secret is wrong, or has been renewed.');
  }
  const answer = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  throw new Error(answer.error);
}
