import type { Command } from 'commander';
import { isLoopbackUrl } from '../../local/address.ts';
import { checkedUrl, clientOf, loginFile } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { examples } from '../help.ts';
import { readSecret } from '../input/secret-input.ts';
import { createHome, environmentWith } from '../machine-settings.ts';
import { printResult, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { storeLogin } from './credentials.ts';

async function login(typedUrl: string, options: Globals): Promise<void> {
  const url = checkedUrl(typedUrl, 'Give it whole, as in: bifrost login https://bifrost.example.workers.dev');
  const environment = environmentWith(options);
  await clientOf({ url }).health();

  // A BIFROST_TOKEN that belongs with another BIFROST_URL must not be sent here.
  const isForAnother = !options.token && environment.BIFROST_URL && checkedUrl(environment.BIFROST_URL) !== url;
  const given = isForAnother ? undefined : environment.BIFROST_TOKEN;
  const token = given?.trim() ?? (await readSecret(`a token for ${url}`));
  if (!token) throw new UsageError(`No token was given for ${url}. Paste or pipe one in, or set BIFROST_TOKEN.`);
  await clientOf({ url, token }).runners.list();

  const home = createHome(environment);
  storeLogin(home, { url, token });
  printResult(options, { url, file: loginFile(home) }, `Logged in. Commands and runners here now use ${url}.`);
  if (isForAnother) tell(`BIFROST_URL is set to ${environment.BIFROST_URL}, and comes first. Unset it.`);
  if (url.startsWith('http:') && !isLoopbackUrl(url)) tell('That is plain HTTP: the network can read the token.');
}

export default (command: Command) =>
  command
    .description('store a plane and a token for the commands and runners of this machine')
    .argument('<url>', "the plane's address. The token is asked for, or read from stdin or BIFROST_TOKEN")
    .addHelpText('after', examples('login https://bifrost.example.workers.dev', 'login http://server:4003 < token.txt'))
    .action(login);
