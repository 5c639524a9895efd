import { address, oneOf, section, setting, unset } from '../setting.ts';

export const smtp = section(
  {
    listen: unset(address, 'Where the proxy listens (`--smtp`).'),
    upstream: unset(address, 'The next hop (`--upstream`).'),
    placement: setting(
      oneOf(['front', 'proxy_filter', 'content_filter']),
      'front',
      'Where the proxy stands: in front of Postfix, as its `smtpd_proxy_filter`, or as its `content_filter`.',
    ),
  },
  'The SMTP proxy.',
);
