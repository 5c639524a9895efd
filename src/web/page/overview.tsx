// How the filter is doing.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { HostLag } from '../../cluster/lag.ts';
import { counted } from '../../counted.ts';
import type { Overview as Figures } from '../overview.ts';
import type { Tally } from '../responses.ts';
import { fullTime } from './format.ts';
import { useAnswer } from './hooks.ts';
import { Empty, useShell } from './prompts.tsx';

const PERIODS = [1, 7, 30, 90];
/** With more than this share of mail Unsure, more training pays. */
const MUCH_UNSURE = 0.1;

function percent(share: number): string {
  return share.toLocaleString('en', { style: 'percent', maximumFractionDigits: 1 });
}

function Plot(props: {
  draw: 'drawTraffic' | 'drawScores';
  figures: Figures;
  days: number;
  label: string;
}): VNode {
  const { draw, figures, days } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const theme = matchMedia('(prefers-color-scheme: dark)');
    let chart: { destroy(): void } | undefined;
    const redraw = async (): Promise<void> => {
      const charts = await import('./charts.ts');
      chart?.destroy();
      if (canvas.current) chart = charts[draw](canvas.current, figures, days);
    };
    void redraw();
    theme.addEventListener('change', redraw);
    return () => {
      theme.removeEventListener('change', redraw);
      chart?.destroy();
    };
  }, [figures]);
  return (
    <div class="plot" role="img" aria-label={props.label}>
      <canvas ref={canvas} />
    </div>
  );
}

function Card({
  title,
  kind = '',
  children,
}: {
  title: string;
  kind?: string;
  children: ComponentChildren;
}): VNode {
  return (
    <section class={`card ${kind}`}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

function Figure({ name, children }: { name: string; children: ComponentChildren }): VNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function Readiness({ status, unsure }: { status: Figures['status']; unsure: number }): VNode {
  if (status.missing) {
    return (
      <p class="notice">
        <b>Not trained enough.</b> All mail is Unsure for now: {status.missing}.
      </p>
    );
  }
  if (unsure > MUCH_UNSURE) {
    return (
      <p class="notice">
        <b>Trained, but often unsure.</b> {percent(unsure)} of mail was Unsure. Reviewing the queue helps
        most.
      </p>
    );
  }
  return (
    <p class="notice good">
      <b>Trained enough</b> to give verdicts.
    </p>
  );
}

function Hosts({ hosts }: { hosts: HostLag[] }): VNode {
  return (
    <Card title="Hosts" kind="wide">
      <dl class="figures">
        {hosts.map(({ host, isThisHost, isInTouch, lagSeconds }) => (
          <Figure key={host} name={isThisHost ? `${host} (this one)` : host}>
            {isInTouch ? '' : 'out of touch, '}
            {lagSeconds === 0 ? 'in step' : `${lagSeconds.toLocaleString('en')} s behind`}
          </Figure>
        ))}
      </dl>
    </Card>
  );
}

function Cards({ figures, days }: { figures: Figures; days: number }): VNode {
  const { status, bands, corrections, hosts } = figures;
  const total = bands.Ham + bands.Unsure + bands.Spam;
  const noMail = (
    <Empty title="No mail in this period">Verdicts are counted as mail passes the daemon.</Empty>
  );
  const spoken = `${bands.Ham} Ham, ${bands.Unsure} Unsure and ${bands.Spam} Spam`;
  return (
    <div class="cards">
      {(['Ham', 'Unsure', 'Spam'] as const).map((band) => (
        <Card key={band} title={band} kind={`total ${band.toLowerCase()}`}>
          <p>
            <b>{bands[band].toLocaleString('en')}</b>{' '}
            {total > 0 && <span class="faint">{percent(bands[band] / total)}</span>}
          </p>
        </Card>
      ))}
      <Card title="Mail by band" kind="half">
        {total > 0 ? (
          <Plot draw="drawTraffic" figures={figures} days={days} label={`Mail over time: ${spoken}`} />
        ) : (
          noMail
        )}
      </Card>
      <Card title="Scores" kind="half">
        {total > 0 ? (
          <Plot draw="drawScores" figures={figures} days={days} label={`The scores of ${spoken}`} />
        ) : (
          noMail
        )}
      </Card>
      <Card title="Training" kind="half">
        <Readiness status={status} unsure={total && bands.Unsure / total} />
        <dl class="figures">
          <Figure name="Examples">
            {status.examples.spam.toLocaleString('en')} spam, {status.examples.ham.toLocaleString('en')} ham
          </Figure>
          <Figure name="Scorer">
            {status.scorer}, {counted(status.tokens, 'token')}
          </Figure>
          <Figure name="Last fitted">{status.fittedAt ? fullTime(status.fittedAt) : 'never'}</Figure>
        </dl>
      </Card>
      <Card title="Corrections" kind="half">
        <dl class="figures">
          <Figure name="Good mail taken for spam">{corrections.hamAsSpam.toLocaleString('en')}</Figure>
          <Figure name="Spam taken for good mail">{corrections.spamAsHam.toLocaleString('en')}</Figure>
          <Figure name="Unsure mail labelled">{corrections.settled.toLocaleString('en')}</Figure>
        </dl>
        <p class="faint">Only the mistakes that somebody corrected can be counted.</p>
      </Card>
      {hosts.length > 0 && <Hosts hosts={hosts} />}
    </div>
  );
}

export function Overview(): VNode {
  const shell = useShell();
  const [days, setDays] = useState(30);
  const { answer, error } = useAnswer<Figures & { tally: Tally }>(`overview?days=${days}`);
  useEffect(() => answer && shell.count(answer.tally), [answer]);
  return (
    <div class="overview">
      <div class="choices">
        {PERIODS.map((period) => (
          <button key={period} type="button" aria-pressed={period === days} onClick={() => setDays(period)}>
            {period === 1 ? '24 hours' : `${period} days`}
          </button>
        ))}
      </div>
      {error && <p class="notice fault">{error}</p>}
      {answer && <Cards figures={answer} days={days} />}
    </div>
  );
}
