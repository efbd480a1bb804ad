// A real Gitea with one repository. The plane reaches it through a faulty network, and everybody else directly.
import type { Client } from '../../src/client/client.ts';
import type { startGitea } from '../fakes/gitea.ts';
import { startNetwork } from './network.ts';

const PAGE = 50;

export async function setUpForge(gitea: Awaited<ReturnType<typeof startGitea>>) {
  const [owner, bot] = await Promise.all(['owner', 'bot'].map(gitea.addUser));
  const { url, path, repo } = await owner.addRepository('shop');
  const call = (method: string, rest: string, body?: object) => owner.api(method, path + rest, body);
  await call('PUT', '/collaborators/bot', { permission: 'write' });
  const label = await call('POST', '/labels', { name: 'bifrost', color: '#0000ff' });
  const network = await startNetwork(gitea.url);
  const job = { maxAttempts: 100, payload: { backend: 'claude', sandbox: false } };

  async function pulls(state: string, page = 1) {
    const some = await call('GET', `/pulls?state=${state}&limit=${PAGE}&page=${page}`);
    return some.length < PAGE ? some : [...some, ...(await pulls(state, page + 1))];
  }

  return {
    ...{ cloneUrl: url, network, call, pulls, labelId: label.id, logInGit: owner.logInGit },
    connect: ({ forges }: Client) => forges.add({ kind: 'gitea', url: network.proxy.url, repo, token: bot.token, job }),
  };
}

export type Forge = Awaited<ReturnType<typeof setUpForge>>;
