import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { quoted } from '../../protocol/fields.ts';
import { UsageError } from '../exit.ts';
import { orUndefinedOn, WRANGLER_PACKAGE, type Wrangler } from './wrangler.ts';

export interface Account {
  id: string;
  name: string;
}

const ACCOUNT_ID = /^[\da-f]{32}$/i;

async function accountsOf(wrangler: Wrangler, mayAsk: boolean): Promise<Account[]> {
  const user = await orUndefinedOn(/"loggedIn": ?false/, wrangler.json<{ accounts: Account[] }>(['whoami', '--json']));
  if (user) return user.accounts;
  if (!mayAsk) {
    throw new Error(
      `You are not logged in to Cloudflare. Set CLOUDFLARE_API_TOKEN, or run: npx ${WRANGLER_PACKAGE} login`,
    );
  }
  await wrangler.onTerminal(['login']);
  return accountsOf(wrangler, false);
}

/** The one that is named, else the only one, else the only one that this plane was deployed to before. */
export async function chooseAccount(wrangler: Wrangler, typed: string | undefined, mayAsk: boolean): Promise<Account> {
  const accounts = await accountsOf(wrangler, mayAsk);
  const wanted = typed?.trim().toLowerCase();
  const fits = ({ id, name }: Account) =>
    wanted ? [id, name.toLowerCase()].includes(wanted) : accounts.length === 1 || existsSync(join(wrangler.folder, id));
  const [account, other] = accounts.filter(fits);
  if (account && !other) return { id: account.id, name: account.name };
  // An API token may lack the right to list the account that it works in.
  if (wanted && accounts.length === 0 && ACCOUNT_ID.test(wanted)) return { id: wanted, name: wanted };

  const choices = accounts.map(({ id, name }) => `${id} (${name})`).join(', ') || 'none that it may list';
  const fault = wanted && !account ? `There is no account ${quoted(typed)}.` : 'It is unclear which account to use.';
  throw new UsageError(`${fault} This Cloudflare login has ${choices}. Choose one with: bifrost deploy --account ID`);
}
