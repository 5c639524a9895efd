import { describe, expect, test } from 'vitest';
import { checkSettings } from '../../../src/config/parse.ts';
import { Classifier } from '../../../src/filter/classifier.ts';
import { dispositionsFor, sharedAction } from '../../../src/filter/policy.ts';
import { scan, storedTask } from '../../../src/filter/scan.ts';
import { readMessage } from '../../../src/message/reader.ts';
import { trainedExample } from '../../../src/store/ledger.ts';
import { pruneSignals, savedSignals, saveSignals } from '../../../src/store/signals.ts';
import { openStore } from '../../../src/store/store.ts';
import { DAY } from '../../../src/time.ts';
import { labelMessages } from '../../../src/training/label.ts';
import { fitModel } from '../../../src/training/model.ts';
import { clear } from '../../support/mail.ts';
import { scratch } from '../../support/scratch.ts';

const read = (label, n) => readMessage(Buffer.from(clear(label, n)));
const settings = (values = {}) => checkSettings(values, 'the test');
const ANN = { source: 'review', user: 'ann' };

describe('dispositions', () => {
  const envelope = { from: '', to: ['ann@example.org', 'Ben+hr@example.org'] };
  const config = settings({
    actions: { spam: 'reject', unsure: 'quarantine' },
    queue: { exclude_recipients: ['ben@example.org'] },
  });

  test.each([
    [{ band: 'Spam' }, 'reject'],
    [{ band: 'Unsure' }, 'quarantine'],
    [{ band: 'Unsure', reason: 'too little training' }, 'tag'],
    [{ band: 'Ham' }, 'tag'],
  ])('each recipient gets one for %o', (verdict, action) => {
    expect(dispositionsFor(envelope, verdict, config)).toEqual([
      { recipient: 'ann@example.org', action, mayQueue: true },
      { recipient: 'Ben+hr@example.org', action, mayQueue: false },
    ]);
  });

  test.each([
    [['reject', 'reject'], 'reject'],
    [['reject', 'quarantine'], 'quarantine'],
    [['quarantine', 'tag', 'reject'], 'tag'],
    [[], 'tag'],
  ])('%j are carried out as %s', (actions, shared) => {
    expect(sharedAction(actions.map((action) => ({ action })))).toBe(shared);
  });
});

describe('signals', () => {
  const signals = { provenSender: 'example.org' };
  const message = read('spam', 99);

  test('those that were saved at arrival reach the scorer when a command reads the message', async () => {
    const [store, config] = [openStore(scratch()), settings()];
    for (const label of ['spam', 'ham'])
      labelMessages(
        store,
        Array.from({ length: 10 }, (_, n) => read(label, n)),
        label,
        ANN,
      );
    await fitModel(store, config.scoring);
    saveSignals(store, message.fingerprint, signals, Date.now());
    const classifier = await new Classifier(store).update(config.scoring);
    classifier.scorer.score = (example) => Number(example.signals.provenSender !== 'example.org');
    expect(scan(storedTask(store, message, 'ann'), classifier, config).verdict.spamicity).toBe(0);
  });

  test('a second arrival does not change them', () => {
    const store = openStore(scratch());
    saveSignals(store, message.fingerprint, signals, 1);
    saveSignals(store, message.fingerprint, { provenSender: 'example.net' }, 2);
    expect(savedSignals(store, message.fingerprint)).toEqual(signals);
  });

  test('training finds them again, and keeps them after they have expired', () => {
    const [store, now] = [openStore(scratch()), Date.now()];
    saveSignals(store, message.fingerprint, signals, now - 91 * DAY);
    saveSignals(store, 'younger', signals, now - 89 * DAY);
    labelMessages(store, [message], 'spam', ANN);
    pruneSignals(store, now);
    expect([savedSignals(store, message.fingerprint), savedSignals(store, 'younger')]).toEqual([{}, signals]);
    expect(trainedExample(store, message.fingerprint).signals).toEqual(signals);
  });
});
