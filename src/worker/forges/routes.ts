import { z } from 'zod';
import { Change } from '../../protocol/change.ts';
import { FORGE_LIMITS, Forge, ForgeRequest, NewForge } from '../../protocol/forge.ts';
import { problem } from '../../protocol/problem.ts';
import { repoUrlFault } from '../../protocol/repo-url.ts';
import { changeIdOf, changeRecord, readChange } from '../changes/records.ts';
import { readBytes } from '../http/input.ts';
import { route } from '../http/route.ts';
import { findNamed } from '../names.ts';
import { isSameSecret, sha256 } from '../secrets.ts';
import { ACCESS, connect, explain } from './api/connect.ts';
import { ForgeError } from './api/http.ts';
import { addForge, askForPullRequest, hearOfNews, removeForge } from './commands.ts';
import { forgeRecord } from './records.ts';
import { allForges, forgeWithId } from './store.ts';

const FORGES = '/api/forges';
const FORGE = { noun: 'forge', listedBy: 'bifrost forge list', most: FORGE_LIMITS.forges };
const roles = ['admin'] as const;

/** The news in a larger delivery comes with the next visit. */
const WEBHOOK_BYTES = 2_000_000;

const refused = (field: string, message: string) => problem('invalid_request', message, [{ field, message }]);

async function tryToken({ url = 'https://github.com', ...request }: ForgeRequest) {
  const address = { ...request, url };
  const { api, http } = connect(address, request.token);
  try {
    const [account, { name, remotes, defaultBranch, canPush }] = [await api.account(), await api.repository()];
    if (!canPush) throw refused('token', `${account} may not write to ${name}. ${ACCESS[request.kind]}`);
    if (remotes.slice(0, 1).some((remote) => repoUrlFault(remote))) {
      throw refused('url', `${url} gives a clone URL for ${name} that no runner would take. Check its own address.`);
    }
    const id = (await sha256(`${url}/${name}`.toLowerCase())).slice(0, 12);
    return { ...address, id, repo: name, account, remotes, defaultBranch, addedAt: http.time };
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    throw refused(error.kind === 'token' ? 'token' : 'repo', explain(address, error));
  }
}

/** GitHub, Gitea and Forgejo all send this header. */
async function isSigned(request: Request, secret: string): Promise<boolean> {
  const algorithm = { name: 'HMAC', hash: 'SHA-256' };
  const key = await crypto.subtle.importKey('raw', new TextEncoder().encode(secret), algorithm, false, ['sign']);
  const signature = new Uint8Array(await crypto.subtle.sign('HMAC', key, await readBytes(request, WEBHOOK_BYTES)));
  return isSameSecret(request.headers.get('x-hub-signature-256') ?? '', `sha256=${signature.toHex()}`);
}

export const forgeRoutes = [
  route(
    { method: 'get', paths: [FORGES], summary: 'List forges', roles, result: z.object({ forges: z.array(Forge) }) },
    async ({ db }) => ({ forges: (await allForges(db)).map(forgeRecord) }),
  ),

  route(
    {
      method: 'post',
      paths: [FORGES],
      summary: 'Connect a repository on a forge, or give it a new token',
      roles,
      body: ForgeRequest,
      statuses: [201],
      result: NewForge,
    },
    async ({ coordinator, body, request }) => {
      const forge = await coordinator.run(addForge, {
        ...(await tryToken(body)),
        planeOrigin: new URL(request.url).origin,
      });
      return { ...forgeRecord(forge), webhookSecret: forge.webhookSecret };
    },
  ),

  route(
    { method: 'delete', paths: [`${FORGES}/{id}`], summary: 'Forget a forge and its token', roles, result: Forge },
    async ({ db, coordinator, params }) => {
      const named = (await allForges(db)).map((row) => ({ ...row, name: row.repo }));
      const forge = findNamed(FORGE, named, params.id);
      await coordinator.run(removeForge, forge.id);
      return forgeRecord(forge);
    },
  ),

  route(
    {
      method: 'post',
      paths: [`${FORGES}/{id}/webhook`],
      summary: "Take a forge's webhook, which is signed in X-Hub-Signature-256",
      roles: 'anyone',
      statuses: [202],
      result: z.object({}),
    },
    async ({ db, coordinator, params, request }) => {
      const forge = await forgeWithId(db, params.id);
      if (!forge || !(await isSigned(request, forge.webhookSecret))) {
        const fix = 'Give the webhook the URL and the secret that `bifrost forge add` prints.';
        throw problem('unauthorized', `This delivery is not signed with a forge's secret. ${fix}`);
      }
      await coordinator.run(hearOfNews, forge.id);
      return {};
    },
  ),

  route(
    {
      method: 'post',
      paths: ['/api/changes/{id}/pull-request'],
      summary: "Push a change and open its pull request, or let that one's agent go on",
      roles: ['admin', 'client'],
      statuses: [202],
      result: Change,
    },
    async ({ db, coordinator, params }) => {
      const id = await changeIdOf(db, params.id);
      await coordinator.run(askForPullRequest, id);
      return changeRecord(await readChange(db, id));
    },
  ),
];
