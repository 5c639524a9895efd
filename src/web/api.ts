// The JSON API, behind the guards. GET changes nothing. A bad request gets a 4xx that says what is wrong.
import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { Endpoint, ExtractSchema } from 'hono/types';
import type { Logger } from 'pino';
import * as v from 'valibot';
import { statusOf } from '../filter/status.ts';
import type { Label, Reading } from '../message/example.ts';
import type { HeldAnywhere } from '../quarantine/held-mail.ts';
import { groupSummary, membersOf, messageDetails, type Summary, summaryOf } from '../review/display.ts';
import type { ReviewQueue, ReviewStatus } from '../review/queue.ts';
import { matching } from '../review/search.ts';
import type { Band } from '../scoring/scorer.ts';
import { isInCluster } from '../store/cluster.ts';
import { labelOf } from '../store/entry.ts';
import { entryOf, ledgerEntries, OVERLAY_LIMIT } from '../store/ledger.ts';
import { findById, queueEntry, storedExample } from '../store/queue.ts';
import { addTraffic, noTraffic, trafficSince } from '../store/traffic.ts';
import { DAY } from '../time.ts';
import { forget, planForgetting } from '../training/forget.ts';
import { untilFitted } from '../training/model.ts';
import { summarise } from '../training/summary.ts';
import { checkLabels, suspectLabels } from '../training/suspects.ts';
import { correctionsSince, recentLabels } from './recent-labels.ts';

type Routes = ExtractSchema<ReturnType<typeof createApi>>;

/** What a route answers with. docs/api.md describes each. */
export type Answer<Path extends keyof Routes> = Extract<Routes[Path][keyof Routes[Path]], Endpoint>['output'];

/** How many messages have each review status, and how many are held. */
export type Tally = Record<ReviewStatus | 'held', number>;

/** `host` is the other host that holds it. */
export type HeldSummary = Summary & { band: Band; host?: string; label?: Label };

export type MessageResponse = ReturnType<typeof messageDetails> & Partial<Summary>;

/** Everyone shares one secret, so labels from the page name no person. */
const USER = 'web';

const ids = v.pipe(v.array(v.pipe(v.string(), v.regex(/^[0-9a-f]{12,32}$/, 'Invalid id'))), v.nonEmpty());
const label = v.picklist(['spam', 'ham']);
const source = v.pipe(v.string(), v.nonEmpty());
const run = v.pipe(v.string(), v.regex(/^[0-9a-f]{8}$/, 'Invalid run'));
const search = v.optional(v.pipe(v.string(), v.maxLength(200)), '');

function count(fallback: number, most: number): v.GenericSchema<string | undefined, number> {
  return v.optional(
    v.pipe(v.string(), v.digits(), v.transform(Number), v.minValue(1), v.maxValue(most)),
    `${fallback}`,
  );
}

const limit = count(50, 10_000);

function describeIssue({ expected, path }: v.StrictObjectIssue): string {
  if (!path) return 'it must be a JSON object';
  return expected === 'never' ? 'this route does not take it' : 'it is missing';
}

function checked<E extends v.ObjectEntries>(
  entries: E,
  input: unknown,
): v.InferOutput<v.ObjectSchema<E, undefined>> {
  const result = v.safeParse(v.strictObject(entries, describeIssue), input, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new HTTPException(400, { message: `${v.getDotPath(issue) ?? 'the body'}: ${issue.message}` });
}

function bodyOf(c: Context): Promise<unknown> {
  return c.req.json().catch((error) => {
    throw error instanceof SyntaxError ? new HTTPException(400, { message: 'the body must be JSON' }) : error;
  });
}

function gone(): HTTPException {
  return new HTTPException(404, { message: 'no such message; it may have been labelled or have expired' });
}

/** The routes are one chain, from which Hono infers the type of each response for the page. */
export function createApi(queue: ReviewQueue, log: Logger) {
  const { store, quarantine } = queue;

  /** Ids may be as short as those that the commands print. */
  function fingerprintsOf(given: string[]): string[] {
    return given.flatMap((id) => (id.length === 32 ? id : (findById(store, id) ?? [])));
  }

  function tally(): Tally {
    const counts = { open: 0, sure: 0, held: quarantine.count };
    for (const item of queue.backlog.items.values()) counts[queue.statusOf(item)]++;
    return counts;
  }

  function heldSummary(held: HeldAnywhere): HeldSummary {
    const label = labelOf(entryOf(store, held.fingerprint));
    const host = 'host' in held ? held.host : undefined;
    return { ...summaryOf(held.id, held), band: held.band, host, label };
  }

  async function messageOf(message: Reading, summary: Partial<Summary>): Promise<MessageResponse> {
    const classifier = await queue.classifier.update(queue.config.scoring);
    return { ...summary, ...messageDetails(classifier, message, summary.envelope?.to) };
  }

  async function removeHeld(c: Context, action: 'confirm' | 'delete'): Promise<Response> {
    const messages = quarantine.find(checked({ ids }, await bodyOf(c)).ids);
    await quarantine.remove(messages, action, USER);
    log.info({ action, messages: messages.length }, 'held mail removed on the review page');
    return c.json({ removed: messages.length });
  }

  return new Hono()
    .get('/queue', async (c) => {
      const show = v.optional(v.picklist(['open', 'sure']), 'open');
      const query = checked({ search, show, limit }, c.req.query());
      await queue.refresh();
      const groups = queue.groups(query.search, query.show);
      return c.json({
        groups: groups.slice(0, query.limit).map((group) => groupSummary(queue, group)),
        total: groups.length,
        tally: tally(),
        work: queue.work,
        cutoffs: queue.classifier.scorer.cutoffs,
        missing: queue.classifier.missing,
      });
    })

    .get('/queue/:id/members', (c) => {
      const members = fingerprintsOf([c.req.param('id')]).flatMap((each) => membersOf(queue, each));
      if (members.length === 0) throw gone();
      return c.json({ members });
    })

    .post('/queue/label', async (c) => {
      const body = checked({ ids, label }, await bodyOf(c));
      const labelled = queue.label(fingerprintsOf(body.ids), body.label, USER);
      if (labelled.length === 0) throw gone();
      log.info({ label: body.label, messages: labelled.length }, 'labelled on the review page');
      const held = body.label === 'ham' ? quarantine.idsOf(labelled) : [];
      return c.json({ labelled, training: queue.work.training, held });
    })

    .post('/queue/skip', async (c) => {
      const body = checked({ ids, skipped: v.optional(v.boolean(), true) }, await bodyOf(c));
      queue.skip(fingerprintsOf(body.ids), body.skipped);
      return c.json({});
    })

    .get('/messages/:id', async (c) => {
      const [id] = fingerprintsOf([c.req.param('id')]);
      const example = id && storedExample(store, id);
      if (!example) throw gone();
      const waiting = queueEntry(store, id);
      return c.json(await messageOf({ fingerprint: id, example }, waiting ? summaryOf(id, waiting) : { id }));
    })

    .get('/held', (c) => {
      const query = checked({ search, limit }, c.req.query());
      const found = quarantine.list().filter(matching(query.search));
      const messages = found.slice(0, query.limit).map(heldSummary);
      return c.json({ messages, total: found.length, tally: tally() });
    })

    .get('/held/:id', async (c) => {
      const held = await quarantine.read(c.req.param('id'));
      return c.json(await messageOf(held, heldSummary(held)));
    })

    .post('/held/:id/release', async (c) => {
      const id = c.req.param('id');
      const delivery = await quarantine.release(id, USER);
      log.info({ id, ...delivery }, 'released on the review page');
      return c.json(delivery);
    })

    .post('/held/confirm', (c) => removeHeld(c, 'confirm'))
    .post('/held/delete', (c) => removeHeld(c, 'delete'))

    .get('/training', (c) => {
      const query = checked({ source: v.optional(source), limit }, c.req.query());
      const lessons = recentLabels(store, query.limit, query.source);
      const { sources } = summarise(ledgerEntries(store));
      return c.json({ lessons, sources, tally: tally() });
    })

    .get('/training/suspects', async (c) => {
      const query = checked({ limit }, c.req.query());
      return c.json({ ...(await suspectLabels(store, queue.config.scoring, query.limit)), tally: tally() });
    })

    .post('/training/label', async (c) => {
      const body = checked({ ids, label }, await bodyOf(c));
      const labelled = checkLabels(store, fingerprintsOf(body.ids), body.label, USER);
      if (labelled === 0) throw gone();
      log.info({ label: body.label, messages: labelled }, 'labels checked on the review page');
      return c.json({ labelled });
    })

    .post('/training/undo', async (c) => {
      const body = checked({ ids, source: v.optional(source), run: v.optional(run) }, await bodyOf(c));
      const undone = await queue.undo(fingerprintsOf(body.ids), body.source, body.run);
      log.info({ messages: undone }, 'labels undone on the review page');
      if (undone > OVERLAY_LIMIT) await untilFitted(store, queue.config.scoring);
      return c.json({ undone });
    })

    .post('/training/forget', async (c) => {
      const entries = { source: v.optional(source), run: v.optional(run), dryRun: v.optional(v.boolean()) };
      const { dryRun, ...selection } = checked(entries, await bodyOf(c));
      if (!selection.source && !selection.run)
        throw new HTTPException(400, { message: 'source: it is missing, and so is run' });
      const plan = (dryRun ? planForgetting : forget)(store, selection);
      if (!dryRun) {
        log.info({ ...selection, messages: plan.length }, 'training forgotten on the review page');
        // Until the next fit, the model unlearns a run of similar messages only in part.
        await untilFitted(store, queue.config.scoring);
      }
      return c.json({
        undone: plan.length,
        kept: plan.filter(({ after }) => after).length,
      });
    })

    .get('/overview', async (c) => {
      const { days } = checked({ days: count(30, 90) }, c.req.query());
      await queue.refresh();
      const since = Date.now() - days * DAY;
      const hours = trafficSince(store, since);
      return c.json({
        status: statusOf(queue.classifier, queue.config, quarantine.count),
        hours: hours.map(({ time, bands }) => ({ time, bands })),
        ...hours.reduce(addTraffic, noTraffic()),
        corrections: correctionsSince(store, since),
        hosts: isInCluster(store) ? (await import('../cluster/lag.ts')).hostLags(store) : [],
        tally: tally(),
      });
    });
}
