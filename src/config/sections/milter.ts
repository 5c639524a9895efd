import { address, flag, section, setting, unset } from '../setting.ts';

export const milter = section(
  {
    listen: unset(address, 'Where the milter listens (`--milter`).'),
    filter_authenticated: setting(flag, false, 'Score and queue mail from users who logged in, too.'),
  },
  'The milter.',
);
