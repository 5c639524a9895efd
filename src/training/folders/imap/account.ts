// An `[[imap]]` table with its defaults worked out.
import { pathInConfig } from '../../../config/load.ts';
import type { Config } from '../../../config/schema.ts';
import type { ImapSettings } from '../../../config/sections/folders.ts';
import { isLoopback } from '../../../net/ip.ts';
import { SECOND } from '../../../time.ts';

export interface Account extends ImapSettings {
  /** `imap:USER@HOST`, which starts the source of each of its folders. */
  name: string;
  pollEvery: number;
}

export function accountsOf(config: Config): Account[] {
  return config.imap.map((settings) => {
    const tls = settings.tls ?? (settings.port === 143 ? 'starttls' : 'implicit');
    return {
      ...settings,
      name: `imap:${settings.user}@${settings.host}`,
      port: settings.port ?? (tls === 'implicit' ? 993 : 143),
      tls,
      ca_file: settings.ca_file && pathInConfig(config, settings.ca_file),
      password_file: pathInConfig(config, settings.password_file),
      pollEvery: (settings.poll_seconds ?? (isLoopback(settings.host) ? 2 : 30)) * SECOND,
    };
  });
}
