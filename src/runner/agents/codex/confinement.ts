import { existsSync } from 'node:fs';
import type { Permissions } from '../../../protocol/backends.ts';
import { isInside } from '../../../protocol/folders.ts';
import type { Confinement } from '../adapter.ts';
import type { TurnRequest } from '../turn.ts';
import { ownersAllowances } from './home.ts';

export const SANDBOXES = { read: 'read-only', edit: 'workspace-write', full: 'danger-full-access' };
const BUILT_IN_PROFILES = { read: ':read-only', edit: ':workspace' };

/** The most that the sandbox lets a command do with a path. */
type Rule = [path: string, access: 'write' | 'read' | 'none'];

/** Its own sandbox cannot start inside the job's, which holds the level in its place. */
export const ownLevel = ({ permissions, sandbox }: TurnRequest): Permissions => (sandbox ? 'full' : permissions);

export const profileName = (request: TurnRequest): string =>
  ownLevel(request) === 'full' ? `:${SANDBOXES.full}` : `bifrost-${SANDBOXES[request.permissions]}`;

/** Only a profile can name paths. It takes the place of `-s`, and of the owner's settings for that. */
function profile(rules: Rule[], request: TurnRequest): string[] {
  const [permissions, { environment }] = [ownLevel(request), request];
  const name = profileName(request);
  const chosen = ['-c', `default_permissions="${name}"`];
  if (permissions === 'full') return chosen;
  const { network_access = false, writable_roots = [] } = permissions === 'edit' ? ownersAllowances(environment) : {};
  const accessByPath = new Map([...writable_roots.map((path): Rule => [path, 'write']), ...rules]);
  const paths = [...accessByPath].map(([path, access]) => `${JSON.stringify(path)}="${access}"`).join(',');
  const defined = `{extends="${BUILT_IN_PROFILES[permissions]}",network={enabled=${network_access}},filesystem={${paths}}}`;
  return [...chosen, '-c', `permissions.${name}=${defined}`];
}

const sandbox = (rules: Rule[], request: TurnRequest): string[] =>
  ownLevel(request) === 'full' || rules.length === 0 ? ['-s', SANDBOXES[ownLevel(request)]] : profile(rules, request);

export const confinement: Confinement<Rule> = {
  levels: { read: [], edit: [], full: [] },
  allowCommand: () => [],
  anyCommand: [],
  denyWriting(path, { folder, protectedPaths }) {
    // Codex puts a placeholder where a path is missing, which would get in the way of a folder of settings.
    const isWorthIt = protectedPaths.includes(path) || existsSync(path);
    return isInside(path, folder) && isWorthIt ? [[path, 'read']] : [];
  },
  denyReading: (path) => [[path, 'none']],
  hasSandbox: true,
  apply: (rules, { request }) => ({ args: [...sandbox(rules, request), '-c', 'approval_policy="never"'] }),
};

/** The server has no `-s`. Its thread is told the profile's name, and when to ask. */
export const serverConfinement: Confinement<Rule> = {
  ...confinement,
  apply: (rules, { request }) => ({ args: profile(rules, request) }),
};
