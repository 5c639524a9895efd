// Whether held mail can be released, and then passes the same scanners and rules as tagged mail.
import { formatAddress } from '../../net/address.ts';
import { LOCAL } from '../../net/ip.ts';
import { untrustedSource } from '../../smtp/xclient.ts';
import { isLocal, mayCover, sharePort, socketPathOf } from '../endpoints.ts';
import { danger, type Found, warning } from '../finding.ts';
import { type MasterService, packed } from '../postconf.ts';
import { MENDED_ABOVE, type Wiring } from '../wiring.ts';

const SHIPPED_RELEASE = '127.0.0.1:10026';
const SET_RELEASE = `# Under [quarantine]: release = "${SHIPPED_RELEASE}"`;
const RELEASE_MARK = 'bogogate_release=yes';

/** Parameters that judge no mail: how a listener is reached, how it logs, and limits that were passed on arrival. */
const MAY_DIFFER =
  /^(syslog_|smtpd_(tls_|use_tls|enforce_tls|upstream_proxy_|authorized_x|peername_|delay_reject|banner|discard_ehlo_|.*_limit)|(message_size|hopcount)_limit|cleanup_service_name|local_header_rewrite_clients|milter_macro_defaults|stress)/;

/** Settings that keep our plain SMTP client from delivering to a listener. */
const OBSTACLES = [
  { name: 'smtpd_tls_security_level', blocks: /^encrypt$/, mended: 'none' },
  { name: 'smtpd_tls_wrappermode', blocks: /^yes$/, mended: 'no' },
  { name: 'smtpd_upstream_proxy_protocol', blocks: /./, mended: '' },
];

/** A fault matters less while nothing is being held. */
export function releaseSeverity({ config: { actions } }: Wiring): typeof danger {
  return actions.spam === 'quarantine' || actions.unsure === 'quarantine' ? danger : warning;
}

/** Parameters by name, and the lines that mend them. */
interface Faults {
  names: string[];
  mend: string[];
}

/** Where two services differ. The mend also removes options that only the copy has, since they override main.cf. */
function differences(wiring: Wiring, model: MasterService, copy: MasterService): Faults {
  const { postfix } = wiring;
  const others = (service?: MasterService): string[] =>
    postfix.list('smtpd_milters', service).filter((item) => !wiring.parseMilter(item).isOurs);
  const covers = (service?: MasterService): boolean =>
    others(model).every((item) => others(service).map(packed).includes(packed(item)));

  const names: string[] = [];
  const settings: string[] = [];
  const removals: string[] = [];
  for (const name of new Set([...model.overrides.keys(), ...copy.overrides.keys()])) {
    if (MAY_DIFFER.test(name)) continue;
    const isMilters = name === 'smtpd_milters';
    const wanted = isMilters ? others(model).join(',') : postfix.value(name, model);
    const agrees = isMilters ? covers(copy) : packed(wanted) === packed(postfix.value(name, copy));
    if (!agrees) names.push(name);
    if (isMilters ? covers() : !model.overrides.has(name)) {
      if (copy.overrides.has(name)) removals.push(`${copy.id}/${name}`);
    } else if (!agrees) settings.push(postfix.setting(copy, name, wanted));
  }
  if (removals.length > 0) settings.unshift(postfix.command('-PX', ...removals));
  return { names, mend: settings };
}

function cleanupDifferences(wiring: Wiring, model: MasterService, copy: MasterService): Faults {
  const [theirs, ours] = [wiring.cleanupOf(model), wiring.cleanupOf(copy)];
  if (!theirs || !ours) return { names: [], mend: [] };
  const { names, mend } = differences(wiring, theirs, ours);
  if (names.length === 0 || ours.name.startsWith('bogogate')) return { names, mend };
  // Other mail passes that service too.
  return { names, mend: [wiring.postfix.setting(copy, 'cleanup_service_name', theirs.name)] };
}

/** A socket's absolute path leads elsewhere in a chroot. */
function chrootDifference(wiring: Wiring, model: MasterService, copy: MasterService): Faults {
  const matters = wiring.milters(copy).some(({ endpoint }) => socketPathOf(endpoint)?.startsWith('/'));
  if (!matters || model.chrooted === copy.chrooted) return { names: [], mend: [] };
  const mend = wiring.postfix.command('-F', `${copy.id}/chroot=${model.chrooted ? 'y' : 'n'}`);
  return { names: ['chroot'], mend: [mend] };
}

/** The lines that make the listener judge the real client. None, if it does. */
function clientMends(wiring: Wiring, smtpd: MasterService): string[] {
  const { postfix, config } = wiring;
  const source = untrustedSource(config.quarantine.release);
  const allows = (name: string, host: string): boolean => mayCover(postfix.list(name, smtpd), host);
  // We cannot tell from which address a listener elsewhere is reached.
  if (!source) return [];
  const works = (host: string): boolean =>
    allows('smtpd_authorized_xclient_hosts', host) && !allows('smtpd_authorized_xforward_hosts', host);
  if (works(source) || (wiring.release === wiring.upstream && works(LOCAL))) return [];
  const wanted = [
    ['smtpd_authorized_xclient_hosts', source],
    ['smtpd_authorized_xforward_hosts', ''],
    ['smtpd_peername_lookup', 'no'],
    ['smtpd_delay_reject', 'yes'],
    ['smtpd_client_event_limit_exceptions', 'static:all'],
    ['smtpd_tls_auth_only', 'no'],
  ];
  return wanted.map(([name, value]) => postfix.setting(smtpd, name, value));
}

/** Our milter passes the mail of a listener that has this mark. */
function isMarked(wiring: Wiring, smtpd: MasterService): boolean {
  return wiring.postfix.list('milter_macro_defaults', smtpd).includes(RELEASE_MARK);
}

/** The listener for released mail must have the settings of the one for tagged mail. */
function releaseBypass(wiring: Wiring): Found {
  const { postfix, config } = wiring;
  const [model, copy] = [wiring.tagged?.smtpd, wiring.release?.smtpd];
  if (!model || !copy) return undefined;
  const faults = [differences, cleanupDifferences, chrootDifference].map((rule) => rule(wiring, model, copy));
  const names = faults.flatMap((fault) => fault.names);
  // Behind Postfix, tagged mail too comes back under our address.
  const naming = config.smtp.listen && !wiring.inFront ? [] : clientMends(wiring, copy);
  if (names.length + naming.length === 0) return undefined;

  const seen = [
    ...(names.length > 0 ? [`differs from ${model.id} in ${names.join(', ')}`] : []),
    ...(naming.length > 0 ? ['takes released mail for local, not for that of its real client'] : []),
  ];
  const marks = [...postfix.list('milter_macro_defaults', model), RELEASE_MARK].join(',');
  const needsMark = config.milter.listen && !isMarked(wiring, copy);
  return releaseSeverity(wiring)(
    'Released mail skips what other mail meets',
    `${copy.id} (quarantine.release) ${seen.join(', and ')}. Scanners and rules may miss what is released.`,
    ...faults.flatMap((fault) => fault.mend),
    ...naming,
    ...(needsMark ? [postfix.setting(copy, 'milter_macro_defaults', marks)] : []),
  );
}

function noRelease(wiring: Wiring): Found {
  const { quarantine, milter, smtp } = wiring.config;
  const report = releaseSeverity(wiring);
  const title = 'No way to release held mail';
  const address = quarantine.release;

  const place = `${formatAddress(address)} (quarantine.release)`;
  if (!wiring.release) {
    // Without a listener we do not know the placement, and so cannot offer a snippet.
    if (!milter.listen && !smtp.listen) return undefined;
    if (smtp.listen && sharePort(smtp.listen, address)) {
      const detail = `${place} is the proxy itself, so released mail would be caught again.`;
      return report(title, detail, SET_RELEASE);
    }
    const seen = `No SMTP service of this Postfix listens on ${place}.`;
    if (!isLocal(address)) return warning('The way to release is not checked', seen);
    if (!wiring.isAttached || (smtp.listen && !wiring.upstream)) return report(title, seen, MENDED_ABOVE);
    if (formatAddress(address) !== SHIPPED_RELEASE) return report(title, seen, SET_RELEASE);
    return report(title, seen, wiring.installReturn(milter.listen ? 'milter' : smtp.placement));
  }

  const { smtpd } = wiring.release;
  // Where it is the next hop too, a hook is a loop, and is reported as one.
  const hooks =
    wiring.release === wiring.upstream
      ? []
      : wiring.hooks(smtpd).filter((hook) => hook !== 'smtpd_milters' || !isMarked(wiring, smtpd));
  const blocked = OBSTACLES.filter(({ name, blocks }) => blocks.test(wiring.postfix.value(name, smtpd)));
  if (hooks.length + blocked.length === 0) return undefined;
  const names = [...hooks, ...blocked.map(({ name }) => name)].join(' and ');
  return (wiring.release === wiring.upstream ? danger : report)(
    title,
    `Mail sent to ${place} is ${hooks.length > 0 ? 'filtered again' : 'turned away'}, because of ${names}.`,
    ...wiring.unhook(smtpd, hooks),
    ...blocked.map(({ name, mended }) => wiring.postfix.setting(smtpd, name, mended)),
  );
}

export const RELEASE_RULES = [noRelease, releaseBypass];
