// Whether the verdict that a user sees is ours, and whether Postfix leaves the other header fields alone.
import { danger, type Finding, warning } from '../finding.ts';
import type { MasterService } from '../postconf.ts';
import type { Wiring } from '../wiring.ts';
import { releaseSeverity } from './release.ts';

const SAMPLES = ['Ham', 'Unsure', 'Spam'].map((band) => {
  return `X-Bogosity: ${band}, tests=bogofilter, spamicity=0.500000, version=bogogate-1.0.0`;
});

/** The actions of header_checks(5) that take a field away. */
const STRIPS = /^(IGNORE|STRIP|REPLACE)\b/i;

/** The first table of a parameter that has a rule for a field. */
interface Match {
  table: string;
  /** The table and its parameter, for a person. */
  place: string;
  /** Undefined if the table cannot be read. */
  action: string | undefined;
}

function firstMatch({ postfix }: Wiring, field: string, parameter: string, service?: MasterService): Match[] {
  for (const table of postfix.list(parameter, service)) {
    const action = postfix.lookUp(table, field);
    if (action !== '') return [{ table, place: `${table} (${parameter})`, action }];
  }
  return [];
}

function matchOnArrival(wiring: Wiring, field: string, smtpd: MasterService | undefined): Match[] {
  if (!smtpd || wiring.skips(smtpd, 'no_header_body_checks')) return [];
  return firstMatch(wiring, field, 'header_checks', wiring.cleanupOf(smtpd));
}

function forgeryWhileDown(wiring: Wiring): Finding[] {
  return wiring.callers('smtpd_milters').flatMap((smtpd) => {
    const action = wiring.milterDefault(smtpd);
    const items = wiring
      .milters(smtpd)
      .map(({ item, endpoint, isOurs }) => (isOurs ? `{${endpoint},default_action=tempfail}` : item));
    const mend = wiring.postfix.setting(smtpd, 'smtpd_milters', items.join(','));
    const seen = `The milter's default action on ${smtpd.id} is ${action}`;
    if (action === 'reject') {
      return danger('Good mail is refused while the milter is down', `${seen}, which is final.`, mend);
    }
    const isStripped = (match: Match): boolean => STRIPS.test(match.action ?? '');
    if (action !== 'accept' || matchOnArrival(wiring, SAMPLES[0], smtpd).some(isStripped)) return [];
    const detail = `${seen}, and no header rule removes X-Bogosity, so a sender's own "Ham" would be delivered.`;
    return danger('Forged verdicts get in while the milter is down', detail, mend);
  });
}

/** The rules that match the verdict of tagged mail. Released mail can do without its verdict. */
function matchesAfterUs(wiring: Wiring, field: string): Match[] {
  const cleanups = wiring.callers('smtpd_milters').map((smtpd) => wiring.cleanupOf(smtpd));
  return [
    ...matchOnArrival(wiring, field, wiring.upstream?.smtpd),
    ...cleanups.flatMap((cleanup) => firstMatch(wiring, field, 'milter_header_checks', cleanup)),
    ...firstMatch(wiring, field, 'lmtp_header_checks'),
  ];
}

function verdictRules(wiring: Wiring): Finding[] {
  const afterQueue = wiring.config.smtp.listen && wiring.config.smtp.placement === 'content_filter';
  const matches = SAMPLES.flatMap((field) => matchesAfterUs(wiring, field));
  return matches.flatMap(({ table, place, action }) => {
    const mend = `# Remove the rule for X-Bogosity from ${table}.`;
    if (action === undefined) {
      const detail = `postmap cannot read ${place}.`;
      return warning('A header table is not checked', detail, '# Run this check as root.');
    }
    if (STRIPS.test(action)) {
      const detail = `${place} removes X-Bogosity after bogogate has added it. bogogate removes forged ones itself.`;
      return danger('A header rule strips our verdict', detail, mend);
    }
    if (!afterQueue || !/^REJECT\b/i.test(action)) return [];
    const detail = `${place} rejects on our verdict after the queue, which bounces to a sender that may be forged.`;
    return danger('A header rule makes bounces', detail, mend);
  });
}

/** A header rule against forged verdicts also catches the true verdict that released mail carries. */
function rulesAgainstRelease(wiring: Wiring): Finding[] {
  return matchOnArrival(wiring, SAMPLES[0], wiring.release?.smtpd).flatMap(({ table, place, action }) => {
    const verb = /^(REJECT|DISCARD)\b/i.exec(action ?? '')?.[0];
    if (!verb) return [];
    const detail = `${place} answers the Ham verdict of released mail with ${verb}.`;
    const mend = `# Remove the rule for X-Bogosity from ${table}. bogogate removes forged ones itself.`;
    return releaseSeverity(wiring)('No way to release held mail', detail, mend);
  });
}

/** By default Postfix rewrites the headers of mail that comes from one of its own addresses, as ours does. */
function rewrittenHeaders(wiring: Wiring): Finding[] {
  const name = 'local_header_rewrite_clients';
  return [wiring.upstreamTrustingUs, wiring.release].flatMap((listener) => {
    if (!listener || !wiring.postfix.list(name, listener.smtpd).includes('permit_inet_interfaces')) return [];
    const detail =
      `${listener.smtpd.id} takes mail from bogogate for local mail, so it completes addresses with ` +
      "this site's name and adds missing fields, which can break a DKIM signature.";
    const mend = wiring.postfix.setting(listener.smtpd, name, '');
    return warning("Postfix rewrites strangers' headers", detail, mend);
  });
}

export const HEADER_RULES = [forgeryWhileDown, verdictRules, rulesAgainstRelease, rewrittenHeaders];
