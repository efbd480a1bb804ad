import { existsSync } from 'node:fs';
import { isInside } from '../../../protocol/folders.ts';
import { settingsFolders } from '../confinement.ts';
import type { TurnRequest } from '../turn.ts';

const SANDBOXES = { read: 'read-only', edit: 'workspace-write', full: 'danger-full-access' };
const PROFILE = 'bifrost-workspace-write';

function sandbox(request: TurnRequest): string[] {
  // Codex puts a placeholder where a protected path is missing, which would get in the way of a folder of settings.
  const paths = [...request.protectedPaths, ...settingsFolders(request).filter((path) => existsSync(path))];
  const exposed = paths.filter((path) => isInside(path, request.folder));
  if (request.permissions !== 'edit' || exposed.length === 0) return ['-s', SANDBOXES[request.permissions]];
  // Only a profile can keep a part of the folder read-only, and `-s` would override it.
  const readOnly = exposed.map((path) => `${JSON.stringify(path)}="read"`).join(',');
  const profile = `permissions.${PROFILE}={extends=":workspace",filesystem={${readOnly}}}`;
  return ['-c', `default_permissions="${PROFILE}"`, '-c', profile];
}

/** Under `edit` Codex runs any command, but inside its sandbox, so it has no use for a list of allowed ones. */
export const codexPermissions = (request: TurnRequest): string[] => [
  ...sandbox(request),
  '-c',
  'approval_policy="never"',
];
