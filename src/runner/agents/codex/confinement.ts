import { existsSync } from 'node:fs';
import { isInside } from '../../../protocol/folders.ts';
import type { Confinement } from '../adapter.ts';

const SANDBOXES = { read: 'read-only', edit: 'workspace-write', full: 'danger-full-access' };
const BUILT_IN_PROFILES = { read: ':read-only', edit: ':workspace' };

/** The most that the sandbox lets a command do with a path. */
type Rule = [path: string, access: 'read' | 'none'];

function sandbox(rules: Rule[], permissions: keyof typeof SANDBOXES): string[] {
  if (permissions === 'full' || rules.length === 0) return ['-s', SANDBOXES[permissions]];
  // Only a profile can name paths, and `-s` would override it. Of two rules for one path, the later holds.
  const name = `bifrost-${SANDBOXES[permissions]}`;
  const paths = [...new Map(rules)].map(([path, access]) => `${JSON.stringify(path)}="${access}"`);
  const profile = `{extends="${BUILT_IN_PROFILES[permissions]}",filesystem={${paths.join(',')}}}`;
  return ['-c', `default_permissions="${name}"`, '-c', `permissions.${name}=${profile}`];
}

export const confinement: Confinement<Rule> = {
  levels: { read: [], edit: [], full: [] },
  allowCommand: () => [],
  denyWriting(path, { folder, protectedPaths }) {
    // Codex puts a placeholder where a path is missing, which would get in the way of a folder of settings.
    const isWorthIt = protectedPaths.includes(path) || existsSync(path);
    return isInside(path, folder) && isWorthIt ? [[path, 'read']] : [];
  },
  denyReading: (path) => [[path, 'none']],
  hasSandbox: true,
  apply: (rules, { request }) => ({ args: [...sandbox(rules, request.permissions), '-c', 'approval_policy="never"'] }),
};
