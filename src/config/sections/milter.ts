import {
  address,
  flag,
  list,
  matching,
  network,
  seconds,
  section,
  setting,
  text,
  unset,
  whole,
} from '../setting.ts';

const mode = matching(/^0?[0-7]{3}$/, 'an octal mode in quotes, such as "0660"');

export const milter = section(
  {
    listen: unset(address, 'Where the milter listens (`--milter`).'),
    socket_owner: unset(
      text,
      'Who owns a Unix socket: `user`, `user:group` or `:group`. The daemon must be a member of the group.',
    ),
    socket_mode: setting(mode, '0660', 'The mode of a Unix socket. Postfix needs to write to it.'),
    peers: setting(list(network), ['127.0.0.0/8', '::1'], 'The hosts that may connect over TCP.'),
    filter_authenticated: setting(flag, false, 'Score and queue mail from users who logged in, too.'),
    max_connections: setting(whole(1), 2000, 'How many connections may be open at once.'),
    shutdown_seconds: setting(seconds, 30, 'How long a message has to arrive when the daemon stops.'),
    idle_seconds: setting(
      seconds,
      7200,
      'Close a connection that is silent for this long. Postfix is silent while a slow client sends its message.',
    ),
  },
  'The milter.',
);
