import * as v from 'valibot';
import { address, list, matching, section, setting, text, textThat, unset } from '../setting.ts';

const URL_FORM = 'an address such as "https://mail.example.org/bogogate/"';
const MAILBOX = 'a mail address such as "postmaster@example.org"';

const url = v.pipe(
  textThat((value) => /^https?:\/\/[^\s?#@]+$/i.test(value) && URL.canParse(value), URL_FORM),
  // The page finds its files and its API beside itself, so its address is that of a folder.
  v.transform((value) => new URL(value.endsWith('/') ? value : `${value}/`).href),
);
const mailbox = v.pipe(text, v.regex(/^[^\s<>,@]+(@[^\s<>,@]+)?$/, MAILBOX));
const timeOfDay = matching(/^([01]?\d|2[0-3]):[0-5]\d$/, 'a time of day in quotes, such as "07:30"');

export const web = section(
  {
    listen: unset(
      address,
      'Where the review page is served (`--web`). Keep it on loopback: it speaks plain HTTP.',
    ),
    url: unset(
      url,
      'The public address of the page, if it is behind a reverse proxy. Links use it, and the page accepts its host name.',
    ),
  },
  'The review page.',
);

export const digest = section(
  {
    to: setting(list(mailbox), [], 'Who gets the digest. If empty, none is sent.'),
    from: unset(
      mailbox,
      "Its sender. By default `bogogate` at this machine's name, with an empty envelope sender.",
    ),
    at: setting(timeOfDay, '08:00', 'The local time of day at which it is sent, if anything is waiting.'),
    via: unset(address, 'The Postfix listener through which it is sent. By default `quarantine.release`.'),
  },
  'The daily digest.',
);
