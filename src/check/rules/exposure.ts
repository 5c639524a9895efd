// Whether strangers can relay or get round the filter, and whether outgoing mail is filtered by mistake.
import { isIPv4 } from 'node:net';
import { formatAddress } from '../../net/address.ts';
import { isLoopback, LOCAL } from '../../net/ip.ts';
import { untrustedSource } from '../../smtp/xclient.ts';
import { coversTheWorld, isPrivate, mayCover, parseNetwork } from '../endpoints.ts';
import { danger, type Finding, type Found, warning } from '../finding.ts';
import type { MasterService } from '../postconf.ts';
import type { Listener, Wiring } from '../wiring.ts';

const OPEN_RELAY = 'An open relay through the proxy';
const OUTGOING = 'Outgoing mail passes through the filter';
const SUBMISSION_PORTS = [465, 587];
const STAGES = ['client', 'helo', 'sender', 'relay', 'recipient', 'data', 'end_of_data'];
const RELAY_CONTROL = 'permit_mynetworks,permit_sasl_authenticated,defer_unauth_destination';

/** Whether a list of restrictions stops a stranger's mail for a foreign domain before it permits all. */
function stopsStrangers(restrictions: string[]): boolean {
  const final = restrictions.find((item) =>
    /^(permit|(reject|defer)(_unauth_destination|_if_permit)?)$/.test(item),
  );
  return final !== undefined && final !== 'permit';
}

function relayMends(wiring: Wiring, smtpd: MasterService): string[] {
  const { postfix } = wiring;
  if (coversTheWorld(postfix.list('mynetworks', smtpd)))
    return wiring.rule(smtpd, 'mynetworks', '127.0.0.0/8');
  const lists = ['smtpd_relay_restrictions', 'smtpd_recipient_restrictions'];
  if (lists.some((name) => stopsStrangers(postfix.list(name, smtpd)))) return [];
  return wiring.rule(smtpd, 'smtpd_relay_restrictions', RELAY_CONTROL);
}

function rebind(wiring: Wiring, { inet, port }: Listener, host = '127.0.0.1'): string {
  return wiring.postfix.command('-F', `${inet.id}/service=${host}:${port}`);
}

/** Postfix must learn who the client is, and from the proxy alone. */
function hiddenClient(wiring: Wiring): Found {
  const { postfix, upstream, config } = wiring;
  if (!upstream || !config.smtp.upstream || !('host' in config.smtp.upstream)) return undefined;
  const { smtpd } = upstream;
  const expectsProxyLine = postfix.value('smtpd_upstream_proxy_protocol', smtpd) === 'haproxy';
  if (config.smtp.proxy_protocol !== expectsProxyLine) {
    const mend = postfix.setting(smtpd, 'smtpd_upstream_proxy_protocol', expectsProxyLine ? '' : 'haproxy');
    const detail = `smtp.proxy_protocol and the smtpd_upstream_proxy_protocol of ${smtpd.id} disagree, so all mail is deferred.`;
    return danger('Only one side speaks the PROXY protocol', detail, mend);
  }
  if (!wiring.inFront) return undefined;
  const { host } = config.smtp.upstream;
  if (expectsProxyLine) {
    const detail = `${smtpd.id} can be reached from outside, and believes any client that claims to be 127.0.0.1.`;
    const mend = rebind(wiring, upstream, isLoopback(host) && isIPv4(host) ? host : undefined);
    return upstream.hosts.every(isPrivate) ? undefined : danger(OPEN_RELAY, detail, mend);
  }

  const ours =
    untrustedSource(config.smtp.upstream) ?? (host.includes(':') || !isLoopback(host) ? host : '127.0.0.1');
  const authorized = postfix.list('smtpd_authorized_xclient_hosts', smtpd);
  const listed = ours.includes(':') ? `[${ours}]` : ours;
  const mend = postfix.setting(smtpd, 'smtpd_authorized_xclient_hosts', listed);
  if (coversTheWorld(authorized)) {
    const detail = `${smtpd.id} takes XCLIENT from anyone, who can then claim to be 127.0.0.1.`;
    return danger(OPEN_RELAY, detail, mend);
  }
  if (mayCover(authorized, ours) || (host === LOCAL && mayCover(authorized, LOCAL))) return undefined;
  const detail =
    `${smtpd.id} takes no XCLIENT from ${ours}, so it would trust every stranger as it trusts the proxy. ` +
    'Rather than relay for them, bogogate defers all their mail.';
  return danger(OPEN_RELAY, detail, mend);
}

/** `permit_inet_interfaces` looks at the socket, which is ours, and not at the client that XCLIENT names. */
function trustedSocket(wiring: Wiring): Finding[] {
  const smtpd = wiring.upstreamTrustingUs?.smtpd;
  if (!smtpd) return [];
  const classes = wiring.postfix.list('smtpd_restriction_classes', smtpd);
  return [...STAGES.map((stage) => `smtpd_${stage}_restrictions`), ...classes].flatMap((name) => {
    const value = wiring.postfix.value(name, smtpd);
    const mended = value.replace(/\bpermit_inet_interfaces\b/g, 'permit_mynetworks');
    if (mended === value) return [];
    const detail = `On ${smtpd.id}, permit_inet_interfaces in ${name} permits every client of the proxy. Where it would relay for them, bogogate defers all their mail.`;
    return danger(OPEN_RELAY, detail, ...wiring.rule(smtpd, name, mended));
  });
}

function openRelay(wiring: Wiring): Finding[] {
  const { listen, peers } = wiring.config.smtp;
  if (!listen) return [];
  // The listeners that judge strangers: the next hop in front, and otherwise those that call us.
  const judges = wiring.inFront && wiring.upstream ? [wiring.upstream] : wiring.filtered;
  const findings = judges.flatMap(({ smtpd }) => {
    const mends = relayMends(wiring, smtpd);
    return mends.length > 0 ? danger(OPEN_RELAY, `${smtpd.id} relays mail for any client.`, ...mends) : [];
  });
  if (!wiring.inFront && 'host' in listen && !isLoopback(listen.host) && coversTheWorld(peers)) {
    const loopback = formatAddress({ ...listen, host: '127.0.0.1' });
    const detail = `smtp.peers lets anyone use ${formatAddress(listen)}, and the next hop trusts all that comes from there.`;
    findings.push(danger(OPEN_RELAY, detail, `# Under [smtp]: listen = "${loopback}", and remove peers.`));
  }
  return findings;
}

function exposedReturn(wiring: Wiring): Finding[] {
  return wiring.returns.flatMap((listener) => {
    if (listener.hosts.every(isPrivate)) return [];
    const detail =
      `${listener.inet.id} takes mail without filtering it, and listens on ${listener.hosts.join(', ')}. ` +
      'Whoever it lets in can deliver spam with a verdict of their own.';
    return danger('A return listener is open to the world', detail, rebind(wiring, listener));
  });
}

/** The networks of `mynetworks` that hold other machines. */
function ownNetworks(wiring: Wiring, smtpd: MasterService): string[] {
  return wiring.postfix.list('mynetworks', smtpd).filter((item) => {
    const network = parseNetwork(item);
    return network?.isRange && !/^(::ffff:)?127\.|^fe80:/i.test(network.address);
  });
}

function outgoingOn(wiring: Wiring, { smtpd, port }: Listener): Finding[] {
  const { postfix, config } = wiring;
  const hooks = wiring.hooks(smtpd);
  // Only the milter is told who logged in.
  const sparesLogins = hooks.join() === 'smtpd_milters' && !config.milter.filter_authenticated;
  if (SUBMISSION_PORTS.includes(port)) {
    const effect = sparesLogins
      ? "Users' mail is not scored, but they cannot send while bogogate is down."
      : "Users' own mail is scored, and can be held or kept for review.";
    const detail = `${smtpd.id} hands mail to bogogate, by ${hooks.join(' and ')}. ${effect}`;
    const severity = sparesLogins ? warning : danger;
    return [severity(OUTGOING, detail, ...wiring.unhook(smtpd))];
  }

  const findings: Finding[] = [];
  if (!wiring.inFront && !sparesLogins && postfix.value('smtpd_sasl_auth_enable', smtpd) === 'yes') {
    const detail = `Users can log in on ${smtpd.id}, and what they send there is scored. Let them use port 587.`;
    findings.push(warning(OUTGOING, detail, ...wiring.rule(smtpd, 'smtpd_sasl_auth_enable', 'no')));
  }
  const networks = ownNetworks(wiring, smtpd);
  if (networks.length > 0 && !coversTheWorld(networks)) {
    const detail = `Hosts in ${networks.join(', ')} may relay through ${smtpd.id}, and what they send there is scored.`;
    const mend = wiring.rule(smtpd, 'mynetworks', '127.0.0.0/8,[::1]');
    findings.push(warning(OUTGOING, detail, '# Let them use port 587, and then:', ...mend));
  }
  return findings;
}

function outgoingMail(wiring: Wiring): Finding[] {
  const incoming =
    wiring.inFront && wiring.upstream ? [wiring.upstream, ...wiring.filtered] : wiring.filtered;
  const pickups = wiring.postfix.services.filter(({ program }) => program === 'pickup');
  const local = pickups.flatMap((pickup) => {
    const hooks = wiring.hooks(pickup);
    if (hooks.length === 0) return [];
    const detail = `${hooks.join(' and ')} hands bogogate all that this machine sends with sendmail(1).`;
    return danger(OUTGOING, detail, ...wiring.unhook(pickup));
  });
  return [...incoming.flatMap((listener) => outgoingOn(wiring, listener)), ...local];
}

export const EXPOSURE_RULES = [hiddenClient, trustedSocket, openRelay, exposedReturn, outgoingMail];
