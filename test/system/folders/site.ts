// Users' Maildirs and a store, with passes run in this process.
import { linkSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fieldValue } from '../../../src/message/example.ts';
import { readMessage } from '../../../src/message/reader.ts';
import { latestEvent } from '../../../src/store/entry.ts';
import { openStore } from '../../../src/store/store.ts';
import { discover } from '../../../src/training/folders/disk/discover.ts';
import { Learner } from '../../../src/training/folders/learner.ts';
import { diskProblem } from '../../../src/training/folders/problems.ts';
import { labelMessages } from '../../../src/training/label.ts';
import { scratch } from '../../support/scratch.ts';

let serial = 0;

/** A message as it is sent. */
export function mail(subject, fields = '') {
  return `${fields}From: someone@example.org\nTo: all@example.test\nSubject: ${subject}\n\nThis is about ${subject}.\n`;
}

/** One delivery of it. */
export function delivery(subject, verdict, fields = '') {
  const ours = verdict ? `X-Bogosity: ${verdict}, tests=bogofilter, spamicity=0.5\n` : '';
  return mail(subject, `${ours}Received: by mx.example.test (Postfix) id ${++serial}\n${fields}`);
}

/** The decision in force for each message, by subject. */
export function decisionsIn(store) {
  store.refresh();
  const entries = [...store.tables.examples.getRange()].map(({ key, value }) => [
    fieldValue(value, 'subject'),
    latestEvent(store.tables.ledger.get(key)),
  ]);
  return Object.fromEntries(entries);
}

export function labelsIn(store) {
  return Object.fromEntries(
    Object.entries(decisionsIn(store)).map(([subject, { label }]) => [subject, label]),
  );
}

/** Lets the clocks move on. That of files runs up to 10 ms behind. */
export const later = () => sleep(15);

/** After `useKeywords`, the flags a to e stand for these. */
const KEYWORDS = ['$Junk', '$NotJunk', 'Junk', 'NonJunk', 'NotJunk'];

export function makeMaildir(path) {
  for (const part of ['cur', 'new', 'tmp']) mkdirSync(join(path, part), { recursive: true });
  return path;
}

export function newSite({ spam = ['*/Maildir/.Junk'], ham = ['*/Maildir', '*/Maildir/.Archive'] } = {}) {
  const homes = scratch();
  const data = scratch();
  const store = openStore(data);
  const globs = { spam: spam.map((glob) => join(homes, glob)), ham: ham.map((glob) => join(homes, glob)) };
  /** `ann` is her inbox, and `ann/.Junk` a folder of hers. */
  const folder = (name) => makeMaildir(join(homes, name.replace(/^[^/]+/, '$&/Maildir')));
  const nameIn = (path, name, flags) =>
    flags === undefined ? join(path, 'new', name) : join(path, 'cur', `${name}:2,${flags}`);
  const target = (file, to, flags) => nameIn(to, basename(file).split(':')[0], flags);
  for (const name of ['ann', 'ann/.Junk', 'ann/.Archive']) folder(name);

  const site = {
    homes,
    data,
    store,
    globs,
    folder,
    problems: [],
    labels: () => labelsIn(store),
    /** Has Dovecot's table of keywords in these folders. */
    useKeywords(...names) {
      const table = KEYWORDS.map((keyword, number) => `${number} ${keyword}\n`).join('');
      for (const name of names) writeFileSync(join(folder(name), 'dovecot-keywords'), table);
    },
    /** Into `new`, or with flags into `cur`. */
    put(name, text, flags) {
      const file = nameIn(folder(name), `${1700000000 + ++serial}.M1.host`, flags);
      writeFileSync(file, text);
      return file;
    },
    move(file, to, flags = file.split(':2,')[1]) {
      renameSync(file, target(file, folder(to), flags));
      return target(file, folder(to), flags);
    },
    copy(file, to) {
      linkSync(file, target(file, folder(to), 'S'));
      return target(file, folder(to), 'S');
    },
    flag(file, flags) {
      renameSync(file, target(file, dirname(dirname(file)), flags));
      return target(file, dirname(dirname(file)), flags);
    },
    async review(subject, label) {
      await later();
      labelMessages(store, [readMessage(Buffer.from(mail(subject)))], label, {
        source: 'review',
        user: 'root',
      });
      await later();
    },
    loseState: () => store.write(() => store.tables.folders.clearSync()),
    /** One pass. Gives the labels after it. */
    async pass() {
      await later();
      site.problems = [];
      const onProblem = (problem) => site.problems.push(problem);
      const learner = new Learner(store, (tally) => Object.assign(site, { tally }));
      const onFailure = ({ path }, error) => onProblem(diskProblem(path, error));
      await learner.scan(discover(globs, onProblem), { onFailure });
      learner.save();
      await later();
      return site.labels();
    },
  };
  return site;
}
