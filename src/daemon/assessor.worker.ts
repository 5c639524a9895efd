// Reads and scores the messages that assessors.ts sends, and answers in the same order.
import { on } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import type { Config } from '../config/schema.ts';
import { assess } from '../filter/assess.ts';
import { followingJudge } from '../filter/following.ts';
import { MessageReader } from '../message/reader.ts';
import { readStore } from '../store/store.ts';
import type { ToAssessor } from './assessors.ts';

async function work(port: MessagePort, { data, scoring: first }: Config): Promise<void> {
  let scoring = first;
  const judge = followingJudge(readStore(data), () => scoring);
  await judge();
  port.postMessage('ready');
  for await (const [order] of on(port, 'message') as AsyncIterable<[ToAssessor]>) {
    if (typeof order !== 'string') {
      scoring = order;
      continue;
    }
    const reader = new MessageReader();
    reader.write(Buffer.from(order, 'latin1'));
    port.postMessage(await assess(reader, judge));
  }
}

void work(parentPort as MessagePort, workerData as Config);
