import { UserError } from '../../errors.ts';
import { hasStore } from '../../store/store.ts';
import { pageAddress, renewSecret, secretIn } from '../../web/sign-in.ts';
import { type Call, Command } from '../command.ts';
import { print, remark } from '../output.ts';

async function link({ config, flags }: Call<{ token?: boolean; renew?: boolean }>): Promise<void> {
  const { data } = config;
  if (!hasStore(data)) {
    throw new UserError(
      `there is no store in ${data}; start the daemon first, or name its folder with --data`,
    );
  }
  const address = pageAddress(config);
  if (!address && !flags.token) {
    throw new UserError(
      `no review page is known for ${data}: run \`bogogate serve --web 127.0.0.1:8025\`, or set web.listen; a page on a socket also needs web.url`,
    );
  }
  const secret = flags.renew ? renewSecret(data) : secretIn(data);
  if (flags.renew) remark(`made a new secret in ${data}; every browser and script must sign in again`);
  // A browser sends no fragment to anyone, so the secret is in no access log and no referrer.
  print(flags.token ? secret : `${address}#secret=${encodeURIComponent(secret)}`);
}

export const command = new Command('link', 'print the link that signs in to the review page')
  .option('--token', 'print the secret alone, for the API')
  .option('--renew', 'make a new secret, which signs everyone out')
  .examples(
    'sudo bogogate link',
    'curl -H "Authorization: Bearer $(bogogate link --token)" http://127.0.0.1:8025/api/queue',
  )
  .run(link);
