import { address, oneOf, section, setting, unset } from '../setting.ts';

export const log = section(
  {
    level: setting(
      oneOf(['debug', 'info', 'warn', 'error']),
      'info',
      'How much is logged. `info` gives a line for each message.',
    ),
  },
  'The log: JSON lines on standard output.',
);

export const metrics = section(
  {
    listen: unset(address, 'Where `/metrics` and `/health` are served over HTTP (`--metrics`).'),
  },
  'Prometheus metrics and the health check. They hold no mail and need no sign-in.',
);
