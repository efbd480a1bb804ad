import type { TokenRequest } from '../protocol/token.ts';
import type { Client } from './client.ts';

/** What a second token of this name would mean, if there is a first. */
export async function nameClash(client: Client, { role, name, runner = name }: TokenRequest) {
  const [runners, tokens] = await Promise.all([client.runners.list(), client.tokens.list()]);
  const live = tokens.filter(({ revokedAt }) => !revokedAt);
  const runnerNames = [...runners.map((each) => each.name), ...live.map((each) => each.runner)];
  if (role === 'runner' && runnerNames.includes(runner ?? '')) {
    return "A runner has that name. Use it only for the same machine: two that share a name take each other's jobs.";
  }
  if (live.some((token) => token.name === name)) {
    return 'A token has that name. It goes on working until it is revoked.';
  }
  return undefined;
}
