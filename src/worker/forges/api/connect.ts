import type { ForgeErrorKind, ForgeKind } from '../../../protocol/forge.ts';
import { iso } from '../../time.ts';
import { gitea } from './gitea.ts';
import { github } from './github.ts';
import { type ForgeError, ForgeHttp } from './http.ts';

interface Address {
  kind: ForgeKind;
  url: string;
  repo: string;
}

export function connect({ kind, url, repo }: Address, token: string, beforeRequest = async () => {}) {
  const http = new ForgeHttp(token, beforeRequest);
  return { http, api: { github, gitea }[kind](http, url, repo) };
}

export const addCommand = ({ kind, url, repo }: Address): string => `bifrost forge add ${url}/${repo} --kind ${kind}`;

export const ACCESS: Record<ForgeKind, string> = {
  github: 'The token needs the scope repo, and its account write access.',
  gitea:
    'The token needs the scopes write:repository, write:issue and read:user, and its account write access. Where a team of an organization may only read the repository, add the scope read:organization, and make that account an admin of the repository and a member of each team that writes.',
};

/** What has happened, and the fix. */
export function explain(forge: Address, { kind, message, status, retryAt }: ForgeError): string {
  const { url, repo } = forge;
  const isMoved = status >= 300 && status < 400;
  const texts: Record<ForgeErrorKind, string> = {
    token: `The token for ${repo} has expired, was revoked or is wrong (${message}). Make a new one, and run: ${addCommand(forge)}`,
    access: isMoved
      ? `${url}/${repo} has moved (${message}). Add it by its new address.`
      : `${url} refuses the token for ${repo}, or has no such repository (${message}). ${ACCESS[forge.kind]} To replace it, run: ${addCommand(forge)}`,
    rate_limit: `The token for ${repo} has reached the rate limit of ${url}. Bifrost goes on at ${iso(retryAt)}.`,
    unreachable: `${url} could not be reached (${message}). Check that it is up, and that the plane can reach it.`,
  };
  return texts[kind];
}
