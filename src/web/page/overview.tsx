// How the filter is doing.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { counted } from '../../counted.ts';
import type { Answer } from '../api.ts';
import type { ChartName } from './charts.ts';
import { fullTime } from './format.ts';
import { useFetched } from './hooks.ts';
import { Empty, type Shell, Term } from './shell.tsx';

const PERIODS = [1, 7, 30, 90];
/** With more than this share of mail Unsure, more training pays. */
const MUCH_UNSURE = 0.1;
const DARK_SCHEME = matchMedia('(prefers-color-scheme: dark)');

function percent(share: number): string {
  return share.toLocaleString('en', { style: 'percent', maximumFractionDigits: 1 });
}

function Plot(props: { chart: ChartName; figures: Answer<'/overview'>; days: number; label: string }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [isDark, setDark] = useState(DARK_SCHEME.matches);
  useEffect(() => {
    const onChange = (): void => setDark(DARK_SCHEME.matches);
    DARK_SCHEME.addEventListener('change', onChange);
    const drawn = import('./charts.ts').then(
      ({ draw }) => box.current && draw(box.current, props.chart, props.figures, props.days),
    );
    return () => {
      DARK_SCHEME.removeEventListener('change', onChange);
      void drawn.then((remove) => remove?.());
    };
  }, [props.figures, isDark]);
  return <div ref={box} class="plot" role="img" aria-label={props.label} />;
}

function Card(props: { title: string; kind: string; children: ComponentChildren }): VNode {
  return (
    <section class={`card ${props.kind}`}>
      <h2>{props.title}</h2>
      {props.children}
    </section>
  );
}

function Readiness({ missing, unsure }: { missing?: string; unsure: number }): VNode {
  function notice(kind: string, headline: string, detail: string): VNode {
    return (
      <p class={`notice ${kind}`}>
        <b>{headline}</b> {detail}
      </p>
    );
  }
  if (missing) return notice('', 'Not trained enough.', `All mail is Unsure for now: ${missing}.`);
  if (unsure <= MUCH_UNSURE) return notice('good', 'Trained enough', 'to give verdicts.');
  const advice = `${percent(unsure)} of mail was Unsure. Reviewing the queue helps most.`;
  return notice('', 'Trained, but often unsure.', advice);
}

function Cards({ figures, days }: { figures: Answer<'/overview'>; days: number }): VNode {
  const { status, bands, corrections, hosts } = figures;
  const total = bands.Ham + bands.Unsure + bands.Spam;
  const spoken = `${bands.Ham} Ham, ${bands.Unsure} Unsure and ${bands.Spam} Spam`;
  const plot = (chart: ChartName, label: string): VNode =>
    total > 0 ? (
      <Plot chart={chart} figures={figures} days={days} label={label} />
    ) : (
      <Empty title="No mail in this period">Verdicts are counted as mail passes the daemon.</Empty>
    );
  return (
    <div class="cards">
      {status.health.warnings.map(({ title, detail, command }) => (
        <p key={title} class="notice error wide warning" role="alert">
          <b>Warning: {title}.</b> {detail} <code>{command}</code>
        </p>
      ))}
      {(['Ham', 'Unsure', 'Spam'] as const).map((band) => (
        <Card key={band} title={band} kind={`total ${band.toLowerCase()}`}>
          <p>
            <b>{bands[band].toLocaleString('en')}</b>{' '}
            {total > 0 && <span class="faint">{percent(bands[band] / total)}</span>}
          </p>
        </Card>
      ))}
      <Card title="Mail by band" kind="half">
        {plot('traffic', `Mail over time: ${spoken}`)}
      </Card>
      <Card title="Scores" kind="half">
        {plot('scores', `The scores of ${spoken}`)}
      </Card>
      <Card title="Training" kind="half">
        {(status.missing || status.health.warnings.length === 0) && (
          <Readiness missing={status.missing} unsure={total && bands.Unsure / total} />
        )}
        <dl class="figures">
          {status.health.summary.map(([name, value]) => (
            <Term key={name} name={name}>
              {value}
            </Term>
          ))}
          <Term name="Examples">
            {status.examples.spam.toLocaleString('en')} spam, {status.examples.ham.toLocaleString('en')} ham
          </Term>
          <Term name="Scorer">
            {status.scorer}, {counted(status.tokens, 'token')}
          </Term>
          <Term name="Last fitted">{status.fittedAt ? fullTime(status.fittedAt) : 'never'}</Term>
        </dl>
      </Card>
      <Card title="Corrections" kind="half">
        <dl class="figures">
          <Term name="Good mail taken for spam">{corrections.hamAsSpam.toLocaleString('en')}</Term>
          <Term name="Spam taken for good mail">{corrections.spamAsHam.toLocaleString('en')}</Term>
          <Term name="Unsure mail labelled">{corrections.settled.toLocaleString('en')}</Term>
        </dl>
        <p class="faint">Only the mistakes that somebody corrected can be counted.</p>
      </Card>
      {hosts.length > 0 && (
        <Card title="Hosts" kind="wide">
          <dl class="figures">
            {hosts.map(({ host, isThisHost, isInTouch, lagSeconds }) => (
              <Term key={host} name={isThisHost ? `${host} (this one)` : host}>
                {isInTouch ? '' : 'out of touch, '}
                {lagSeconds === 0 ? 'in step' : `${lagSeconds.toLocaleString('en')} s behind`}
              </Term>
            ))}
          </dl>
        </Card>
      )}
    </div>
  );
}

export function Overview({ shell }: { shell: Shell }): VNode {
  const [days, setDays] = useState(30);
  const { answer, error } = useFetched<Answer<'/overview'>>(`overview?days=${days}`);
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
      {error && <p class="notice error">{error}</p>}
      {answer && <Cards figures={answer} days={days} />}
    </div>
  );
}
