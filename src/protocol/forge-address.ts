// A repository on a forge as people name it: by its page, by a clone URL, or on GitHub as OWNER/NAME.
import type { ForgeKind } from './forge.ts';

const GITHUB = 'https://github.com';
const KNOWN_SERVERS: Record<string, ForgeKind> = {
  [GITHUB]: 'github',
  'https://codeberg.org': 'gitea',
  'https://gitea.com': 'gitea',
};

export interface ForgeAddress {
  url: string;
  repo: string;
  /** Undefined where the server could be of either kind. */
  kind?: ForgeKind;
}

function asWebAddress(typed: string): string {
  if (/^https?:\/\//i.test(typed)) return typed;
  if (/^[\w-]+\/[\w.-]+\/?$/.test(typed)) return `${GITHUB}/${typed}`;
  return `https://${typed.replace(/^ssh:\/\/(?:[^@/]+@)?([^:/]+)(?::\d+)?\/|^[^@/]+@([^:/]+):\/?/i, '$1$2/')}`;
}

export function forgeAddress(typed: string): ForgeAddress | undefined {
  const address = asWebAddress(typed.trim());
  if (!URL.canParse(address)) return undefined;
  const { origin, pathname } = new URL(address);
  const server = origin.replace('//www.github.com', '//github.com');
  const kind = KNOWN_SERVERS[server];
  const path = pathname.split('/').filter(Boolean);
  // One's own server may be under a path. On the others, what follows the name is a page of the repository.
  const owner = kind ? 0 : path.length - 2;
  if (path.length < 2) return undefined;
  const repo = path.slice(owner, owner + 2).join('/');
  return { url: [server, ...path.slice(0, owner)].join('/'), repo: repo.replace(/\.git$/, ''), kind };
}
