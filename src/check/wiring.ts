// How Postfix and bogogate are joined: which of Postfix's services hand mail to us, and which we hand it to.
import { fileURLToPath } from 'node:url';
import type { Config } from '../config/schema.ts';
import type { Address } from '../net/address.ts';
import { LOCAL } from '../net/ip.ts';
import { shellWord } from '../shell-word.ts';
import { untrustedSource } from '../smtp/xclient.ts';
import { mayCover, parseEndpoint, pointsAt, reaches } from './endpoints.ts';
import { itemsOf, type MasterService, type Postconf } from './postconf.ts';

/** A snippet must go into master.cf once, so only the first finding that needs it offers it. */
export const MENDED_ABOVE = '# The snippet above provides it.';

/** The parameters by which Postfix hands mail to a filter. */
export type Hook = 'smtpd_milters' | 'non_smtpd_milters' | 'smtpd_proxy_filter' | 'content_filter';

/** A port on which Postfix speaks SMTP. */
export interface Listener {
  /** The service whose settings count. Behind postscreen, that is the `pass` service. */
  smtpd: MasterService;
  /** The service that holds the port. */
  inet: MasterService;
  hosts: string[];
  port: number;
}

/** One item of a list of milters. */
export interface Milter {
  item: string;
  endpoint: string;
  defaultAction: string | undefined;
  isOurs: boolean;
}

/** A content filter is `transport:destination`. */
export function destinationOf(contentFilter: string): string {
  return contentFilter.replace(/^[^:]*:?/, '');
}

/** The bundle lies in dist/, beside config/. */
function snippetFile(placement: string): string {
  return shellWord(fileURLToPath(new URL(`../config/postfix/${placement}.cf`, import.meta.url)));
}

function listenersOf(postfix: Postconf): Listener[] {
  const interfaces = postfix.list('inet_interfaces').flatMap((item) => {
    return item === 'loopback-only' ? ['127.0.0.1', '::1'] : [item.replace(/[[\]]/g, '')];
  });
  return postfix.services.flatMap((inet) => {
    const screened = inet.program === 'postscreen';
    const smtpd = screened ? postfix.named(postfix.value('smtpd_service_name', inet), 'pass') : inet;
    if (inet.type !== 'inet' || smtpd?.program !== 'smtpd') return [];
    const { host, port } = parseEndpoint(inet.name);
    return [{ smtpd, inet, hosts: host ? [host] : interfaces, port }];
  });
}

export class Wiring {
  readonly postfix: Postconf;
  readonly config: Config;
  readonly listeners: Listener[];
  /** Where the proxy passes mail on, and where held mail is released. */
  readonly upstream: Listener | undefined;
  readonly release: Listener | undefined;
  /** The listeners that hand mail to us, other than those two. */
  readonly filtered: Listener[];

  constructor(postfix: Postconf, config: Config) {
    this.postfix = postfix;
    this.config = config;
    this.listeners = listenersOf(postfix);
    this.upstream = config.smtp.listen && this.listenersAt(config.smtp.upstream)[0];
    this.release = this.listenersAt(config.quarantine.release)[0];
    const others = this.listeners.filter((each) => each !== this.upstream && each !== this.release);
    this.filtered = others.filter(({ smtpd }) => this.hooks(smtpd).length > 0);
  }

  get inFront(): boolean {
    return this.config.smtp.listen !== undefined && this.config.smtp.placement === 'front';
  }

  /** The next hop, if we use XCLIENT and must connect from an address that `permit_inet_interfaces` trusts. */
  get upstreamTrustingUs(): Listener | undefined {
    const { smtp } = this.config;
    if (!this.inFront || smtp.proxy_protocol || !smtp.upstream || !this.upstream) return undefined;
    const source = untrustedSource(smtp.upstream);
    const authorized = this.postfix.list('smtpd_authorized_xclient_hosts', this.upstream.smtpd);
    const isOnLocalhost = 'host' in smtp.upstream && smtp.upstream.host === LOCAL;
    return !source || (isOnLocalhost && !mayCover(authorized, source)) ? this.upstream : undefined;
  }

  /** The listener by which mail from the Internet comes to us, unless we are in front. */
  get entrance(): Listener | undefined {
    return this.filtered.find(({ port }) => port === 25) ?? this.filtered[0];
  }

  /** The listener whose rules and scanners tagged mail meets after we have judged it. */
  get tagged(): Listener | undefined {
    return this.config.smtp.listen ? this.upstream : this.entrance;
  }

  /** The content_filter of main.cf, unless that is us. */
  get scanner(): string | undefined {
    const filter = this.postfix.value('content_filter');
    return filter && !pointsAt(destinationOf(filter), this.config.smtp.listen) ? filter : undefined;
  }

  /** Whether incoming mail gets to us at all. */
  get isAttached(): boolean {
    return this.inFront || this.filtered.length > 0;
  }

  /** The listeners that take mail back from us, and so trust their client. */
  get returns(): Listener[] {
    const both = new Set([this.inFront ? undefined : this.upstream, this.release]);
    return [...both].filter((listener) => listener !== undefined);
  }

  listenersAt(address: Address | undefined): Listener[] {
    if (!address || 'path' in address) return [];
    return this.listeners.filter(({ hosts, port }) => {
      return port === address.port && hosts.some((host) => reaches(address.host, host));
    });
  }

  cleanupOf(smtpd: MasterService): MasterService | undefined {
    return this.postfix.named(this.postfix.value('cleanup_service_name', smtpd), 'unix');
  }

  /** The commands that change a rule of a service, and keep it the same for released mail. */
  rule(service: MasterService, name: string, value: string): string[] {
    const release = service === this.tagged?.smtpd ? this.release?.smtpd : undefined;
    return [...new Set([service, release ?? service])].map((each) => this.postfix.setting(each, name, value));
  }

  skips(service: MasterService, option: string): boolean {
    return this.postfix.list('receive_override_options', service).includes(option);
  }

  /** The milters that a service runs, or that main.cf names. */
  milters(service?: MasterService): Milter[] {
    if (service && this.skips(service, 'no_milters')) return [];
    const name = !service || service.program === 'smtpd' ? 'smtpd_milters' : 'non_smtpd_milters';
    return this.postfix.list(name, service).map((item) => this.parseMilter(item));
  }

  parseMilter(item: string): Milter {
    const [endpoint = ''] = itemsOf(item.replace(/^\{|\}$/g, ''));
    const defaultAction = /default_action\s*=\s*(\w+)/.exec(item)?.[1];
    return { item, endpoint, defaultAction, isOurs: pointsAt(endpoint, this.config.milter.listen) };
  }

  /** What a service does while our milter does not answer, if it calls it. */
  milterDefault(smtpd: MasterService): string | undefined {
    const ours = this.milters(smtpd).find(({ isOurs }) => isOurs);
    return ours && (ours.defaultAction ?? this.postfix.value('milter_default_action', smtpd)).toLowerCase();
  }

  /** Where a hook of a service leads, as Postfix writes it. */
  endpoint(service: MasterService, hook: Hook): string {
    if (hook === 'smtpd_proxy_filter') return this.postfix.value(hook, service);
    if (hook === 'content_filter') return destinationOf(this.postfix.value(hook, service));
    return this.milters(service).find(({ isOurs }) => isOurs)?.endpoint ?? '';
  }

  /** The listeners that hand mail to us by that hook. */
  callers(hook: Hook): MasterService[] {
    return this.filtered.map(({ smtpd }) => smtpd).filter((smtpd) => this.hooks(smtpd).includes(hook));
  }

  /** The ways in which a service hands mail to us. */
  hooks(service: MasterService): Hook[] {
    const smtpd = service.program === 'smtpd';
    const toProxy: Hook[] = smtpd ? ['smtpd_proxy_filter', 'content_filter'] : ['content_filter'];
    const hooks = toProxy.filter((hook) => pointsAt(this.endpoint(service, hook), this.config.smtp.listen));
    const milterHook = smtpd ? 'smtpd_milters' : 'non_smtpd_milters';
    return this.endpoint(service, milterHook) ? [...hooks, milterHook] : hooks;
  }

  /** The commands that take us off the hooks of a service, and leave its other milters. */
  unhook(service: MasterService, hooks = this.hooks(service)): string[] {
    const others = this.milters(service).flatMap(({ item, isOurs }) => (isOurs ? [] : item));
    return hooks.map((hook) => {
      if (hook === 'non_smtpd_milters') return this.postfix.command('-e', `${hook}=${others.join(', ')}`);
      return this.postfix.setting(service, hook, hook === 'smtpd_milters' ? others.join(', ') : '');
    });
  }

  /** The lines that put the shipped snippet for a placement into master.cf. */
  installSnippet(placement: string): string[] {
    const replaced = this.postfix.services.filter(({ name, type }) => {
      return type === 'inet'
        ? /^(smtp|25|127\.0\.0\.(1|25):1002[67])$/.test(name)
        : name.startsWith('bogogate');
    });
    return [
      ...(replaced.length > 0 ? [this.postfix.command('-M#', ...replaced.map(({ id }) => id))] : []),
      `cat ${snippetFile(placement)} >> ${this.#masterFile}`,
      '# If port 25 had options of its own, or postscreen, docs/postfix.md says how to keep them.',
    ];
  }

  /** The line that adds the end of a snippet: the listener for released mail. */
  installReturn(placement: string): string {
    return `sed -n '/^127.0.0.1:10026/,$p' ${snippetFile(placement)} >> ${this.#masterFile}`;
  }

  get #masterFile(): string {
    return shellWord(`${this.postfix.value('config_directory')}/master.cf`);
  }
}
