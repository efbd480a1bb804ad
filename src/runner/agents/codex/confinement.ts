import { existsSync } from 'node:fs';
import { isInside } from '../../../protocol/folders.ts';
import type { Confinement } from '../adapter.ts';
import type { TurnRequest } from '../turn.ts';
import { ownersAllowances } from './home.ts';

const SANDBOXES = { read: 'read-only', edit: 'workspace-write', full: 'danger-full-access' };
const BUILT_IN_PROFILES = { read: ':read-only', edit: ':workspace' };

/** The most that the sandbox lets a command do with a path. */
type Rule = [path: string, access: 'write' | 'read' | 'none'];

function sandbox(rules: Rule[], { permissions, environment, sandbox: jobs }: TurnRequest): string[] {
  // Its own cannot start inside the job's, which holds the level in its place.
  if (jobs) return ['-s', SANDBOXES.full];
  if (permissions === 'full' || rules.length === 0) return ['-s', SANDBOXES[permissions]];
  // Only a profile can name paths. It takes the place of `-s`, and of the owner's settings for that.
  const { network_access = false, writable_roots = [] } = permissions === 'edit' ? ownersAllowances(environment) : {};
  const accessByPath = new Map([...writable_roots.map((path): Rule => [path, 'write']), ...rules]);
  const paths = [...accessByPath].map(([path, access]) => `${JSON.stringify(path)}="${access}"`).join(',');
  const name = `bifrost-${SANDBOXES[permissions]}`;
  const profile = `{extends="${BUILT_IN_PROFILES[permissions]}",network={enabled=${network_access}},filesystem={${paths}}}`;
  return ['-c', `default_permissions="${name}"`, '-c', `permissions.${name}=${profile}`];
}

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
