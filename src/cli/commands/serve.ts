import { Option } from 'commander';
import type { Config } from '../../config/schema.ts';
import { Daemon } from '../../daemon/daemon.ts';
import { createLog, StandardOutput } from '../../daemon/log.ts';
import { reasonOf } from '../../errors.ts';
import type { Address } from '../../net/address.ts';
import { addressArgument } from '../arguments.ts';
import { Command } from '../command.ts';

interface Flags {
  smtp?: Address;
  upstream?: Address;
  milter?: Address;
  web?: Address;
  metrics?: Address;
  cluster?: string;
  onSpam?: Config['actions']['spam'];
}

function withFlags(config: Config, flags: Flags): Config {
  config.smtp.listen = flags.smtp ?? config.smtp.listen;
  config.smtp.upstream = flags.upstream ?? config.smtp.upstream;
  config.milter.listen = flags.milter ?? config.milter.listen;
  config.web.listen = flags.web ?? config.web.listen;
  config.metrics.listen = flags.metrics ?? config.metrics.listen;
  config.cluster.url = flags.cluster ?? config.cluster.url;
  config.actions.spam = flags.onSpam ?? config.actions.spam;
  return config;
}

async function serve(flags: Flags): Promise<void> {
  const readConfig = async (): Promise<Config> => withFlags(await command.config(), flags);
  const config = await readConfig();
  const logLines = new StandardOutput();
  const log = createLog(config.log.level, logLines);
  const daemon = new Daemon(config, log, logLines);

  const started = daemon.start();
  process.on('SIGHUP', async () => {
    try {
      await started;
      daemon.reload(await readConfig());
      log.info('reloaded');
    } catch (error) {
      log.error(`not reloaded, and the old configuration stays in force: ${reasonOf(error)}`);
    }
  });
  // Log rotation often sends SIGUSR1, which would make Node open its debugger to every local user.
  process.on('SIGUSR1', () => {});
  const signalled = new Promise((resolve) => process.on('SIGTERM', resolve).once('SIGINT', resolve));

  try {
    await Promise.race([started, signalled]);
  } catch (error) {
    await daemon.close();
    throw error;
  }
  log.info({ signal: await signalled }, 'finishing the mail in flight');
  const haveThreadsEnded = await daemon.close();
  if (haveThreadsEnded) log.info('stopped');
  else log.warn("stopped by force, with all mail finished: another process holds the store's write lock");
  await logLines.close();
  // An exit waits for every thread, and nothing else interrupts one that waits for LMDB's lock.
  if (!haveThreadsEnded) process.kill(process.pid, 'SIGKILL');
  process.exit(0);
}

export const command = new Command('serve', 'run the daemon')
  .option('--smtp <addr>', 'listen here as an SMTP proxy (host:port, or a socket path)', addressArgument)
  .option('--upstream <addr>', "the proxy's next hop", addressArgument)
  .option('--milter <addr>', 'listen here as a milter', addressArgument)
  .option('--web <addr>', 'serve the review page here', addressArgument)
  .option('--metrics <addr>', 'serve /metrics and /health here', addressArgument)
  .option('--cluster <url>', 'share training with other hosts through this NATS server')
  .addOption(
    new Option('--on-spam <action>', 'what happens to Spam').choices(['tag', 'quarantine', 'reject']),
  )
  .examples(
    'bogogate serve --milter 127.0.0.1:8895',
    'bogogate serve --smtp 0.0.0.0:25 --upstream 127.0.0.25:10027 --on-spam quarantine',
  )
  .note('SIGTERM finishes the mail in flight. SIGHUP reloads the configuration and certificates.')
  .action(serve);
