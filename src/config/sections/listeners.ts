// The two ways in which Postfix hands mail over: the SMTP proxy and the milter.
import { isIP } from 'node:net';
import {
  address,
  flag,
  list,
  matching,
  network,
  oneOf,
  seconds,
  section,
  setting,
  text,
  textThat,
  unset,
  whole,
} from '../setting.ts';

function isNameServer(value: string): boolean {
  const [, v6, v4, port = '53'] = /^(?:\[(.+)\]|([\d.]+)):(\d+)$/.exec(value) ?? [];
  return isIP(v6 ?? v4 ?? value) !== 0 && Number(port) >= 1 && Number(port) <= 65535;
}

const nameServer = textThat(isNameServer, 'an IP address, with or without a port, such as "127.0.0.1:53"');
const hostName = matching(/^[\w.-]{1,253}$/, 'a host name, such as "mx.example.com"');

const LOOPBACK = ['127.0.0.0/8', '::1'];
const maxConnections = setting(whole(1), 2000, 'How many connections may be open at once.');
const shutdownSeconds = setting(seconds, 30, 'How long a stopping daemon waits for a message to end.');

export const smtp = section(
  {
    listen: unset(address, 'Where the proxy listens (`--smtp`).'),
    upstream: unset(address, 'The next hop (`--upstream`).'),
    placement: setting(
      oneOf(['front', 'proxy_filter', 'content_filter']),
      'front',
      'How the proxy is attached: in front of Postfix, as its `smtpd_proxy_filter`, or as its `content_filter`.',
    ),
    peers: setting(
      list(network),
      LOOPBACK,
      'Your own hosts, which `max_connections_per_client` does not limit. Unless `placement` is `front`, only they may connect.',
    ),
    proxy_protocol: setting(
      flag,
      false,
      'Pass the client address to the next hop with the PROXY protocol, instead of XCLIENT. Postfix then needs `smtpd_upstream_proxy_protocol=haproxy`.',
    ),
    hostname: unset(hostName, "The name in the greeting. By default the machine's."),
    dns_servers: setting(
      list(nameServer),
      [],
      "The DNS servers for looking up a client's name, for XCLIENT and for releasing held mail. By default the system's.",
    ),
    tls_certificate: unset(text, 'A PEM file with the certificate and its chain. It turns STARTTLS on.'),
    tls_key: unset(text, 'A PEM file with the private key. By default the key is in `tls_certificate`.'),
    max_message_mb: setting(whole(1), 150, 'The largest message, in MiB.'),
    max_recipients: setting(whole(1), 1000, 'How many recipients one message may have.'),
    max_line_length: setting(
      whole(512),
      4096,
      'The longest command, in bytes. Lines in a message may be longer.',
    ),
    max_connections: maxConnections,
    max_connections_per_client: setting(whole(1), 50, 'How many one IPv4 address or IPv6 /64 may have open.'),
    idle_seconds: setting(seconds, 300, 'How long a client may be silent.'),
    upstream_timeout_seconds: setting(
      seconds,
      90,
      "How long the next hop may take to reply, also when held mail is released. Keep it under Postfix's `smtpd_proxy_timeout`, 100 s.",
    ),
    shutdown_seconds: shutdownSeconds,
  },
  'The SMTP proxy.',
);

const mode = matching(/^0?[0-7]{3}$/, 'an octal mode in quotes, such as "0660"');

export const milter = section(
  {
    listen: unset(address, 'Where the milter listens (`--milter`).'),
    socket_owner: unset(
      text,
      'Who owns a Unix socket: `user`, `user:group` or `:group`. The daemon must be a member of the group.',
    ),
    socket_mode: setting(mode, '0660', 'The mode of a Unix socket. Postfix needs to write to it.'),
    peers: setting(list(network), LOOPBACK, 'The hosts that may connect over TCP.'),
    filter_authenticated: setting(flag, false, 'Also score and queue mail from users who logged in.'),
    max_connections: maxConnections,
    shutdown_seconds: shutdownSeconds,
    idle_seconds: setting(
      seconds,
      7200,
      'Close a connection that is silent for this long. Postfix is silent while a slow client sends its message.',
    ),
  },
  'The milter.',
);
