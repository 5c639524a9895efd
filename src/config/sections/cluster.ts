import { section, text, unset } from '../setting.ts';

export const cluster = section(
  { url: unset(text, 'The NATS servers (`--cluster`).') },
  'Sharing with other hosts.',
);
