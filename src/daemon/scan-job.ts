// The job of a scan worker: it reads and scans one message.
import type { Config } from '../config/schema.ts';
import { Classifier } from '../filter/classifier.ts';
import { type Scanned, scanLive } from '../filter/live-scan.ts';
import type { Envelope } from '../filter/task.ts';
import { readMessage } from '../message/reader.ts';
import { readStoreFile, storeFile } from '../store/store.ts';

interface Mail {
  envelope: Envelope;
  /** Its bytes as Latin-1. A Buffer would be copied with all of the pool that it was cut from. */
  message: string;
}

export async function start(config: Config): Promise<(mail: Mail) => Promise<Scanned>> {
  const file = storeFile(config.data);
  const store = readStoreFile(file);
  // An empty store in its place would make all mail Unsure.
  if (!store) throw new Error(`${file} is gone`);
  const classifier = await new Classifier(store).follow(config.scoring);
  const context = { config, classifier: () => classifier.follow(config.scoring) };
  return ({ envelope, message }) => scanLive(envelope, readMessage(Buffer.from(message, 'latin1')), context);
}
