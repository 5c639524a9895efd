// The program of every service that has a thread of its own. service-thread.ts starts and supervises it.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import type { Config } from '../config/schema.ts';
import { reasonOf, UserError } from '../errors.ts';
import { openExistingStore, type Store } from '../store/store.ts';
import { createLog } from './log.ts';
import type { ServiceName } from './plan.ts';
import { CLOSE_WITHIN, type Service, type StoreContext } from './service.ts';
import type { FromService, ToService } from './service-thread.ts';

type Start = (context: StoreContext) => Service | Promise<Service>;

/** A thread loads only its own. */
const SERVICES: Record<ServiceName, () => Promise<{ start: Start }>> = {
  writer: () => import('./writer.ts'),
  web: () => import('../web/service.ts'),
  digest: () => import('../review/digest.ts'),
  folders: () => import('../training/folders/service.ts'),
  cluster: () => import('../cluster/service.ts'),
};

const port = parentPort as MessagePort;
const { name, config } = workerData as { name: ServiceName; config: Config };
const log = createLog(config.log.level, { write: (line) => tell({ type: 'log', line }) });

function tell(message: FromService): void {
  port.postMessage(message);
}

function open(): Store {
  try {
    return openExistingStore(config.data);
  } catch (error) {
    log.error(`the ${name} thread cannot start: ${reasonOf(error)}`);
    // On a thread, this ends the thread alone.
    process.exit(1);
  }
}

function reload(service: Service, next: Config): void {
  try {
    service.reload?.(next);
    log.level = next.log.level;
  } catch (error) {
    log.error(`part of the new configuration is not in force: ${reasonOf(error)}`);
  }
}

/** The thread ends itself, since to be ended in the midst of a call into LMDB can abort the whole process. */
function close(service: Service): void {
  setTimeout(() => process.exit(0), CLOSE_WITHIN);
  void service.close().finally(() => process.exit(0));
}

async function run(): Promise<void> {
  const { start } = await SERVICES[name]();
  const service = await start({ config, store: open(), log });
  port.on('message', (message: ToService) => {
    if (message.type === 'reload') return reload(service, message.config);
    if (message.type === 'close') return close(service);
    service.receive?.(message.body as never);
    tell({ type: 'received' });
  });
  tell({ type: 'started' });
}

run().catch((error) => {
  if (!(error instanceof UserError)) throw error;
  tell({ type: 'refused', reason: error.message });
  process.exit(1);
});
