// The milter in this process, before a filter that records what it is given.
import pino from 'pino';
import * as v from 'valibot';
import { afterEach } from 'vitest';
import { schema } from '../../src/config/schema.ts';
import { startMilter } from '../../src/milter/server.ts';
import { freePort } from './scratch.ts';

export const VERDICT = 'Ham, tests=bogofilter, spamicity=0.000000, version=bogogate-1.0.0';

const running = [];
afterEach(() => Promise.all(running.splice(0).map((service) => service.close())));

export async function recordingMilter({
  decide = () => ({ action: 'tag', header: VERDICT }),
  ...settings
} = {}) {
  const address = settings.listen ?? `127.0.0.1:${await freePort()}`;
  const config = v.parse(schema, {
    data: '/nonexistent',
    milter: { shutdown_seconds: 1, ...settings, listen: address },
  });
  const messages = [];
  const warnings = [];
  const filter = {
    open(envelope) {
      const message = { envelope, text: '', outcomes: [] };
      messages.push(message);
      return {
        write(chunk) {
          message.text += chunk.toString('latin1');
        },
        decide: async () => decide(message),
        close: (outcome) => message.outcomes.push(outcome),
      };
    },
  };
  const log = pino({}, { write: (line) => warnings.push(JSON.parse(line).reason) });
  const service = await startMilter({ config, filter, log });
  running.push(service);
  return { address, config, messages, warnings, service };
}
