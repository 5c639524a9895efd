// One message as text. All that came from the mail goes into text nodes, and none of it into a link.
import type { ComponentChildren, VNode } from 'preact';
import type { Piece } from '../../review/highlight.ts';
import type { Cutoffs } from '../../scoring/scorer.ts';
import type { MessageResponse } from '../api.ts';
import { fullTime, score } from './format.ts';
import type { Fetched } from './hooks.ts';
import { Term } from './shell.tsx';

function highlighted(pieces: Piece[]): ComponentChildren {
  return pieces.map(({ text, weight }) => {
    if (weight === 0) return text;
    const side = weight > 0 ? 'spam' : 'ham';
    return (
      <mark class={side} title={`Pushes towards ${side}`} style={{ '--push': Math.abs(weight) }}>
        {text}
      </mark>
    );
  });
}

export function Gauge({ spamicity, cutoffs }: { spamicity: number; cutoffs: Cutoffs }): VNode {
  return (
    <span class="gauge" style={{ '--at': spamicity, '--ham-to': cutoffs.ham, '--spam-from': cutoffs.spam }}>
      <span class="gauge-scale" aria-hidden="true" />
      <span class="unseen">spamicity</span>
      {score(spamicity)}
    </span>
  );
}

function Facts({ message }: { message: MessageResponse }): VNode {
  const { fields, envelope, time, links, attachments } = message;
  return (
    <dl class="facts">
      {fields
        .filter(({ name }) => name !== 'Subject' && !(name === 'Date' && time))
        .map(({ name, value }) => (
          <Term key={name} name={name}>
            {highlighted(value)}
          </Term>
        ))}
      {envelope && envelope.to.length > 0 && (
        <Term name="Envelope">
          <bdi>{envelope.from || '<>'}</bdi> <span class="faint">to</span> <bdi>{envelope.to.join(', ')}</bdi>
        </Term>
      )}
      {time && (
        <Term name="Arrived">
          {fullTime(time)} {envelope?.client && <span class="faint">from</span>} {envelope?.client}{' '}
          {envelope?.helo && <bdi class="faint">(says it is {envelope.helo})</bdi>}
        </Term>
      )}
      {links.length > 0 && (
        <Term name="Links to">
          {links.map(({ host, posesAs }) => (
            <span key={host} class={`chip ${posesAs ? 'warning' : ''}`}>
              <bdi>{host}</bdi>
              {posesAs && <em> shown as {posesAs}</em>}
            </span>
          ))}
        </Term>
      )}
      {attachments.length > 0 && (
        <Term name="Attached">
          {attachments.map(({ name, type }) => (
            <span class="chip">
              <bdi>{name || 'unnamed'}</bdi> <em class="faint">{type}</em>
            </span>
          ))}
        </Term>
      )}
    </dl>
  );
}

function Terms({ evidence }: Pick<MessageResponse, 'evidence'>): VNode {
  const strongest = Math.abs(evidence[0].weight);
  return (
    <div class="terms">
      {(['spam', 'ham'] as const).map((side) => (
        <div key={side}>
          <h3 class={side}>Towards {side}</h3>
          <ul>
            {evidence
              .filter(({ weight }) => weight > 0 === (side === 'spam'))
              .map(({ token, weight }) => (
                <li key={token} class={side} style={{ '--push': Math.abs(weight) / strongest }}>
                  <bdi>{token}</bdi>
                </li>
              ))}
          </ul>
        </div>
      ))}
    </div>
  );
}

function Reasons({ reasons, evidence }: Pick<MessageResponse, 'reasons' | 'evidence'>): VNode {
  return (
    <section class="reasons" aria-label="Reasons">
      <ul>
        {reasons.map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ul>
      {evidence.length > 0 && (
        <details>
          <summary>The terms that weighed most</summary>
          <Terms evidence={evidence} />
        </details>
      )}
    </section>
  );
}

/** `children` go between the facts and the text. */
export function Message(props: { fetched: Fetched<MessageResponse>; children?: ComponentChildren }): VNode {
  const { answer: message, error } = props.fetched;
  if (!message) {
    return (
      <article class="message" aria-busy={!error}>
        {error && <p class="notice error">{error}</p>}
      </article>
    );
  }
  const subject = message.fields.find(({ name }) => name === 'Subject');
  return (
    <article class="message">
      <header>
        <h2 dir="auto">{subject ? highlighted(subject.value) : '(no subject)'}</h2>
        <span class="verdict" title="The score by the model as it is now">
          <span class={`tag ${message.band.toLowerCase()}`}>{message.band}</span>
          <Gauge spamicity={message.spamicity} cutoffs={message.cutoffs} />
        </span>
      </header>
      <Reasons {...message} />
      <Facts message={message} />
      {props.children}
      <div class="text" dir="auto">
        {message.text.length > 0 ? highlighted(message.text) : <em class="faint">It has no text.</em>}
      </div>
    </article>
  );
}
