// Whether incoming mail reaches the filter, and gets back out of it.
import { resolve } from 'node:path';
import { type Address, formatAddress } from '../../net/address.ts';
import { isLoopback } from '../../net/ip.ts';
import { untrustedSource } from '../../smtp/xclient.ts';
import { isLocal, isWildcard, mayCover, parseEndpoint, sharePort, socketPathOf } from '../endpoints.ts';
import { danger, type Finding, type Found, warning } from '../finding.ts';
import { destinationOf, type Listener, MENDED_ABOVE, type Wiring } from '../wiring.ts';

const PROXY_HOOKS = { proxy_filter: 'smtpd_proxy_filter', content_filter: 'content_filter' } as const;
const NEEDS_NAME = /^reject_unknown_(reverse_)?client/;

function unattached(wiring: Wiring): Found {
  const { milter, smtp } = wiring.config;
  if (!milter.listen && !smtp.listen) {
    const detail = 'Neither milter.listen nor smtp.listen is set, so there is nothing for Postfix to call.';
    const mend = ['# In /etc/bogogate/bogogate.toml:', '#   [milter]', '#   listen = "127.0.0.1:8895"'];
    return danger('bogogate has no listener', detail, ...mend);
  }
  if (wiring.isAttached) return undefined;
  const ours = milter.listen ?? (smtp.listen as Address);
  const placement = milter.listen ? 'milter' : smtp.placement;
  return danger(
    'No mail reaches the filter',
    `No SMTP service of Postfix hands mail to ${formatAddress(ours)}.`,
    ...wiring.installSnippet(placement),
    "# The snippet opens with the addresses that it expects in bogogate's configuration.",
  );
}

function portTaken(wiring: Wiring): Finding[] {
  return [wiring.config.smtp.listen, wiring.config.milter.listen].flatMap((ours) => {
    if (!ours || 'path' in ours) return [];
    const rival = isWildcard(ours.host)
      ? wiring.listeners.find(({ port }) => port === ours.port)
      : wiring.listenersAt(ours)[0];
    if (!rival) return [];
    const detail = `${rival.inet.id} listens on the port of ${formatAddress(ours)}, and only one of the two can.`;
    // Behind Postfix, the rival is most often the listener to which a scanner returns mail, and must stay.
    const mend =
      wiring.inFront && ours === wiring.config.smtp.listen
        ? wiring.postfix.command('-M#', rival.inet.id)
        : "# Give bogogate a free port, in its configuration and in the snippet's first service.";
    return [danger('Postfix holds our port', detail, mend)];
  });
}

/**
 * Postfix does not know where a scanner returns mail. By the custom of FILTER_README it is the port after the
 * scanner's own, which we assume unless another listener could take that mail.
 */
function servesScanner(wiring: Wiring, ours: Listener): boolean {
  if (!wiring.scanner || parseEndpoint(destinationOf(wiring.scanner)).port + 1 !== ours.port) return false;
  return !wiring.listeners.some((other) => {
    const isSpare = other !== ours && other.hosts.every(isLoopback);
    return isSpare && !wiring.postfix.value('content_filter', other.smtpd);
  });
}

/** Our return listener hands mail to the site's scanner, so that scanner must return it elsewhere. */
export function sharedReturn(wiring: Wiring): Finding[] {
  return wiring.returns.flatMap((listener) => {
    const { hosts, port } = listener;
    const isTwice = wiring.listenersAt({ host: hosts[0], port }).length > 1;
    if (!isTwice && !servesScanner(wiring, listener)) return [];
    const seen = isTwice
      ? `master.cf has two services on port ${port}`
      : `The content_filter ${wiring.scanner} seems to return mail to port ${port}`;
    return danger(
      "bogogate's listener needs a port of its own",
      `${seen}. A scanner that returns mail to the snippet's listener gets it again, until it bounces.`,
      `# Leave port ${port} to the scanner, on a listener with "-o content_filter=". Put a free port in its place`,
      "# in the snippet and in bogogate's configuration. Then check again, for the other faults.",
    );
  });
}

/** With `smtpd_delay_reject=no`, the restrictions judge our own connection before XCLIENT can name the client. */
function refusedProxy(wiring: Wiring): Found {
  const { postfix, config } = wiring;
  const smtpd = wiring.inFront && !config.smtp.proxy_protocol ? wiring.upstream?.smtpd : undefined;
  if (!smtpd || postfix.value('smtpd_delay_reject', smtpd) !== 'no') return undefined;
  const source = config.smtp.upstream && untrustedSource(config.smtp.upstream);
  if (!source || wiring.upstreamTrustingUs) return undefined;
  const isTrusted = mayCover(postfix.list('mynetworks', smtpd), source);
  const deciding = postfix
    .list('smtpd_client_restrictions', smtpd)
    .find((name) => (name === 'permit_mynetworks' ? isTrusted : NEEDS_NAME.test(name)));
  if (!deciding || deciding === 'permit_mynetworks') return undefined;
  const detail = `With smtpd_delay_reject=no, ${deciding} refuses the proxy's own address, ${source}, so all mail is deferred.`;
  const mend = postfix.setting(smtpd, 'smtpd_delay_reject', 'yes');
  return danger('The next hop refuses the proxy', detail, mend);
}

/** Postfix refuses to be told of a client in a family of addresses that it does not use. */
function refusedIpv6({ postfix, config, inFront, upstream }: Wiring): Found {
  const { listen } = config.smtp;
  if (!inFront || !upstream || !listen || 'path' in listen || !listen.host.includes(':')) return undefined;
  if (postfix.value('inet_protocols') !== 'ipv4') return undefined;
  const detail = `The proxy takes IPv6 clients on ${formatAddress(listen)}, but Postfix has inet_protocols=ipv4, so their mail is deferred.`;
  const mend = `# Under [smtp]: listen = "0.0.0.0:${listen.port}". Or set inet_protocols=all, and restart Postfix.`;
  return danger('The next hop refuses IPv6 clients', detail, mend);
}

function wrongPlacement(wiring: Wiring): Finding[] {
  return Object.entries(PROXY_HOOKS).flatMap(([placement, hook]) => {
    const [caller] = wiring.callers(hook);
    if (!caller || wiring.config.smtp.placement === placement) return [];
    return danger(
      'The placement does not match Postfix',
      `${caller.id} calls bogogate as its ${hook}, but smtp.placement is "${wiring.config.smtp.placement}". ` +
        'The placement decides who may connect, and whether a refusal would make a bounce.',
      `# In bogogate's configuration, under [smtp]: placement = "${placement}"`,
    );
  });
}

function missingTransport(wiring: Wiring): Finding[] {
  return wiring.callers('content_filter').flatMap((smtpd) => {
    const [transport] = wiring.postfix.value('content_filter', smtpd).split(':');
    if (wiring.postfix.named(transport, 'unix')) return [];
    const detail = `The content_filter of ${smtpd.id} names a transport that master.cf lacks, so mail stays in the queue.`;
    return danger('No transport to the filter', detail, ...wiring.installSnippet('content_filter'));
  });
}

function missingNextHop(wiring: Wiring): Found {
  const { listen, upstream, placement } = wiring.config.smtp;
  if (!listen || wiring.upstream || (upstream && sharePort(listen, upstream))) return undefined;
  if (!upstream) {
    const mend = `# config/postfix/${placement}.cf opens with its value.`;
    return danger('No next hop', 'smtp.upstream is not set.', mend);
  }
  const seen = `No SMTP service of this Postfix listens on ${formatAddress(upstream)} (smtp.upstream)`;
  if (!isLocal(upstream)) return warning('The next hop is not checked', `${seen}.`);
  const mend = wiring.isAttached ? wiring.installSnippet(placement) : [MENDED_ABOVE];
  return danger('No next hop', `${seen}, so all mail is deferred.`, ...mend);
}

function loop(wiring: Wiring): Found {
  const { listen, upstream } = wiring.config.smtp;
  if (listen && upstream && sharePort(listen, upstream)) {
    const mend = "# Set smtp.upstream to the Postfix listener that this placement's snippet names.";
    return danger('A filter loop', "smtp.upstream is the proxy's own address.", mend);
  }
  const smtpd = wiring.upstream?.smtpd;
  const hooks = smtpd ? wiring.hooks(smtpd) : [];
  if (!smtpd || hooks.length === 0) return undefined;
  const detail = `${smtpd.id} takes filtered mail, and its ${hooks.join(' and ')} sends it to bogogate again.`;
  return danger('A filter loop', detail, ...wiring.unhook(smtpd));
}

function unreachableSocket(wiring: Wiring): Finding[] {
  const { postfix, config } = wiring;
  const queue = postfix.value('queue_directory');
  return wiring.filtered.flatMap(({ smtpd }) =>
    wiring.hooks(smtpd).flatMap((hook) => {
      const section = hook === 'smtpd_milters' ? 'milter' : 'smtp';
      const ours = config[section].listen;
      const endpoint = wiring.endpoint(smtpd, hook);
      const written = socketPathOf(endpoint);
      if (!ours || !('path' in ours) || written === undefined || hook === 'content_filter') return [];
      // Postfix's daemons work in the queue folder, which is also the root of their chroot.
      const sought = resolve(queue, smtpd.chrooted ? `./${written}` : written);
      if (sought === resolve(ours.path)) return [];

      const inside = resolve(ours.path).startsWith(`${queue}/`);
      const relative = inside ? resolve(ours.path).slice(queue.length + 1) : `bogogate/${section}.sock`;
      const move = [
        `install -d -o bogogate -g postfix -m 2750 ${queue}/bogogate`,
        `# Under [${section}]: listen = "${queue}/${relative}", and restart bogogate.`,
      ];
      return danger(
        smtpd.chrooted && !inside
          ? "The socket is outside Postfix's chroot"
          : 'Postfix looks for the socket elsewhere',
        `bogogate listens on ${ours.path}, but ${smtpd.id} looks for ${sought}.`,
        ...(inside ? [] : move),
        postfix.setting(smtpd, hook, postfix.value(hook, smtpd).replace(endpoint, `unix:${relative}`)),
      );
    }),
  );
}

export const ROUTE_RULES = [
  unattached,
  portTaken,
  wrongPlacement,
  missingTransport,
  missingNextHop,
  refusedIpv6,
  refusedProxy,
  unreachableSocket,
  loop,
];
