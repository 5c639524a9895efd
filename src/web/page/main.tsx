// The page's entry: it takes the secret out of a sign-in link, and shows the views or the sign-in form.
import { render, type VNode } from 'preact';
import { isSignedIn, session, signIn } from './client.ts';
import { Frame } from './frame.tsx';

function SignIn({ refusal }: { refusal?: string }): VNode {
  const submit = (event: Event): void => {
    event.preventDefault();
    signIn(String(new FormData(event.target as HTMLFormElement).get('secret')));
  };
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <h1>
          <img src="icon.svg" alt="" /> bogogate
        </h1>
        <p>
          To sign in, run <code>sudo bogogate link</code> on the mail server, and open the link or paste it
          here.
        </p>
        {refusal && (
          <p class="notice error" role="alert">
            {refusal}
          </p>
        )}
        <input
          name="secret"
          type="password"
          autocomplete="current-password"
          aria-label="Link or secret"
          placeholder="Link or secret"
          required
        />
        <button type="submit" class="button solid">
          Sign in
        </button>
      </form>
    </main>
  );
}

function show(event?: Event): void {
  const { hash, pathname } = location;
  if (hash.startsWith('#secret=')) {
    history.replaceState(null, '', pathname);
    signIn(hash);
    return;
  }
  const refusal = (event as CustomEvent<string | undefined> | undefined)?.detail;
  render(isSignedIn() ? <Frame hash={hash} /> : <SignIn refusal={refusal} />, document.body);
}

session.addEventListener('change', show);
addEventListener('hashchange', show);
show();
