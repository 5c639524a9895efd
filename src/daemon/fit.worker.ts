// One fit, for refitter.ts.
import { parentPort, workerData } from 'node:worker_threads';
import type { Config } from '../config/schema.ts';
import { openStore } from '../store/store.ts';
import { fitModel } from '../training/model.ts';

const config = workerData as Config;
const store = openStore(config.data);
parentPort?.postMessage('opened');
void fitModel(store, config.scoring).finally(() => store.close());
