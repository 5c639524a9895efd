import { list, section, setting, text } from '../setting.ts';

export const folders = section(
  {
    spam: setting(list(text), [], 'Globs of the folders that people move spam to.'),
    ham: setting(list(text), [], 'Globs of the folders that people move good mail to.'),
  },
  'Learning from mail folders.',
);

export const imap = setting(list(section({}, 'An account.')), [], 'Learning from IMAP accounts.');
