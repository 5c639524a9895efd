import { address, list, section, setting, text, unset } from '../setting.ts';

export const web = section(
  { listen: unset(address, 'Where the review page is served (`--web`).') },
  'The review page.',
);

export const digest = section({ to: setting(list(text), [], 'Who gets the digest.') }, 'The daily digest.');
