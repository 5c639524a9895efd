// An `[[imap]]` table with its defaults worked out.
import { pathInConfig } from '../../../config/load.ts';
import type { Config } from '../../../config/schema.ts';
import type { ImapSettings } from '../../../config/sections/folders.ts';
import { isLoopback } from '../../../net/ip.ts';
import { SECOND } from '../../../time.ts';

export interface Account extends Pick<ImapSettings, 'host' | 'user' | 'spam' | 'ham'> {
  /** `imap:USER@HOST`, under which the sources of its folders lie. */
  name: string;
  port: number;
  tls: NonNullable<ImapSettings['tls']>;
  isLocal: boolean;
  caFile: string | undefined;
  login: string;
  passwordFile: string;
  pollEvery: number;
}

export function accountsOf(config: Config): Account[] {
  return config.imap.map((settings) => {
    const { host, user, spam, ham } = settings;
    const tls = settings.tls ?? (settings.port === 143 ? 'starttls' : 'implicit');
    const isLocal = isLoopback(host);
    return {
      name: `imap:${user}@${host}`,
      host,
      port: settings.port ?? (tls === 'implicit' ? 993 : 143),
      tls,
      isLocal,
      caFile: settings.ca_file && pathInConfig(config, settings.ca_file),
      user,
      login: settings.login ?? user,
      passwordFile: pathInConfig(config, settings.password_file),
      spam,
      ham,
      pollEvery: (settings.poll_seconds ?? (isLocal ? 2 : 30)) * SECOND,
    };
  });
}
