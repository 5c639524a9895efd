// Whether the site's other milters and scanners still see incoming mail.
import { danger, type Finding, type Found } from '../finding.ts';
import type { Milter, Wiring } from '../wiring.ts';

const SKIPPED = 'Incoming mail skips another filter';
const OVERRIDES = 'receive_override_options';
const UNMAPPED = 'no_address_mappings';

function endpointsOf(milters: Milter[]): string[] {
  return milters.map(({ endpoint }) => endpoint);
}

function blindMilters(wiring: Wiring): Finding[] {
  const later = wiring.upstream ? endpointsOf(wiring.milters(wiring.upstream.smtpd)) : [];
  return wiring.filtered.flatMap(({ smtpd }) => {
    if (!wiring.postfix.value('smtpd_proxy_filter', smtpd)) return [];
    const blind = endpointsOf(wiring.milters(smtpd)).filter((endpoint) => !later.includes(endpoint));
    if (blind.length === 0) return [];
    const title = 'Milters no longer see the message';
    const detail =
      `With smtpd_proxy_filter on ${smtpd.id}, ${blind.join(' and ')} ` +
      'gets the envelope alone, and can check no signature and no content.';
    if (!wiring.hooks(smtpd).includes('smtpd_proxy_filter')) {
      return danger(title, detail, wiring.postfix.setting(smtpd, 'smtpd_proxy_filter', ''));
    }
    const move = '# Move bogogate behind the queue. Under [smtp]: placement = "content_filter"';
    return danger(title, detail, move, ...wiring.installSnippet('content_filter'));
  });
}

/** A `-o` option replaces the value of main.cf, and so can switch another filter off unnoticed. */
function displacedMilters(wiring: Wiring): Finding[] {
  return wiring.callers('smtpd_milters').flatMap((smtpd) => {
    const own = wiring.milters(smtpd);
    const dropped = wiring.milters().filter(({ endpoint }) => !endpointsOf(own).includes(endpoint));
    if (dropped.length === 0) return [];
    const names = endpointsOf(dropped).join(' and ');
    const all = [...dropped, ...own].map(({ item }) => item).join(',');
    const detail = `main.cf names the milter ${names}, but the smtpd_milters of ${smtpd.id} leaves it out.`;
    return danger(SKIPPED, detail, wiring.postfix.setting(smtpd, 'smtpd_milters', all));
  });
}

function displacedScanner(wiring: Wiring): Found {
  const { postfix, scanner } = wiring;
  const smtpd = wiring.tagged?.smtpd;
  if (!scanner || !smtpd || postfix.value('content_filter', smtpd)) return undefined;
  // Port 25 may hand mail to the scanner first, and the scanner's listener to us.
  const door = wiring.listeners.find(({ port }) => port === 25);
  if (door && door !== wiring.entrance && postfix.value('content_filter', door.smtpd) === scanner)
    return undefined;

  const detail = `main.cf names the content_filter ${scanner}, but ${smtpd.id} does not send incoming mail there.`;
  const mend = wiring.rule(smtpd, 'content_filter', scanner);
  // Then addresses are mapped behind that filter, and must not be mapped here too.
  if (postfix.list(OVERRIDES).includes(UNMAPPED) && !wiring.skips(smtpd, UNMAPPED)) {
    mend.push(...wiring.rule(smtpd, OVERRIDES, [...postfix.list(OVERRIDES, smtpd), UNMAPPED].join(',')));
  }
  return danger(SKIPPED, detail, ...mend);
}

export const OTHER_FILTER_RULES = [blindMilters, displacedMilters, displacedScanner];
