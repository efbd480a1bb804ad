import { randomBytes } from 'node:crypto';
import type { Command } from 'commander';
import { nameClash } from '../../client/name-clash.ts';
import { isLoopbackUrl } from '../../local/address.ts';
import { shortId } from '../../protocol/text.ts';
import { joinCommand, type Role } from '../../protocol/token.ts';
import { clientOf, connect, connectionOf } from '../connection.ts';
import { examples } from '../help.ts';
import { environmentWith } from '../machine-settings.ts';
import { printTable } from '../output/table.ts';
import { print, printJson, printResult, tell } from '../output/terminal.ts';
import { fromNow } from '../output/time-text.ts';
import type { Globals } from '../program.ts';

const ONLY_HERE =
  'That address works only on this machine. For others, start the plane with --host 0.0.0.0, or move it to Cloudflare with: bifrost deploy';

async function create(typedName: string | undefined, options: Globals & { role: Role; runner?: string }) {
  const connection = connectionOf(environmentWith(options));
  const url = connection.networkUrl ?? connection.url;
  const { role, runner } = options;
  const name = typedName ?? runner ?? `${role}-${randomBytes(2).toString('hex')}`;
  const client = clientOf(connection);
  const clash = await nameClash(client, { name, role, runner });
  const created = await client.tokens.create({ name, role, runner });
  if (clash) tell(`warning: ${clash}`);
  const command = created.role === 'runner' ? joinCommand(url, created) : undefined;
  if (options.json) return printJson({ ...created, command });
  tell(`Created the ${created.role} token ${created.name}. It is shown only this once:`);
  print(created.token);
  if (!command) return;
  tell(`\nOn a machine that has Bifrost, in the folder that jobs may work in, paste:\n  ${command}`);
  if (isLoopbackUrl(url)) tell(`\n${ONLY_HERE}`);
}

async function list(options: Globals): Promise<void> {
  const tokens = await connect(options).tokens.list();
  if (options.json) return printJson({ tokens });
  if (tokens.length === 0) return print("No tokens but the plane's own admin token.");
  await printTable(
    ['ID', 'ROLE', 'CREATED', 'REVOKED', 'RUNNER', 'NAME'],
    tokens.map(({ id, role, createdAt, revokedAt, runner, name }) => [
      shortId(id),
      role,
      fromNow(createdAt),
      revokedAt ? fromNow(revokedAt) : '-',
      runner ?? '-',
      name,
    ]),
  );
}

async function revoke(idOrName: string, options: Globals): Promise<void> {
  const token = await connect(options).tokens.revoke(idOrName);
  printResult(options, token, `Revoked the ${token.role} token ${token.name}.`);
}

export default (command: Command) => {
  command
    .description('create, list and revoke tokens (needs an admin token)')
    .addHelpText('after', examples('token create ci', 'token create build-box --role runner', 'token revoke ci'));
  command
    .command('create [name]')
    .description('make a token and show it once')
    .option('--role <role>', 'admin, client or runner', 'client')
    .option('--runner <name>', "the runner that it acts for (default: the token's name)")
    .action(create);
  command.command('list', { isDefault: true }).description('list the tokens, without their secrets').action(list);
  command.command('revoke <id-or-name>').description('make a token stop working').action(revoke);
};
