// OpenCode runs a project's plugins even when it is told to load none of the project's settings.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'glob';
import stripJsonComments from 'strip-json-comments';
import { foldersUpFrom, readOptionalText } from '../../files.ts';
import type { Failed, TurnRequest } from '../turn.ts';

const SETTINGS = ['opencode.json', 'opencode.jsonc'].flatMap((name) => [name, `.opencode/${name}`]);

function mayNamePlugins(file: string): boolean {
  try {
    const settings = JSON.parse(stripJsonComments(readOptionalText(file)?.trim() || '{}', { trailingCommas: true }));
    return [settings.plugin ?? [], settings.plugins ?? []].flat().length > 0;
  } catch {
    // OpenCode's parser may make more of it.
    return true;
  }
}

const pluginsIn = (folder: string): string[] => [
  ...globSync('.opencode/{plugin,plugins}/*.{ts,js}', { cwd: folder, absolute: true, dot: true }),
  ...SETTINGS.map((name) => join(folder, name)).filter(mayNamePlugins),
];

/** An earlier job may have written one, so the only way to hold the level is not to start. */
export function refusePlugins({ folder, permissions, sandbox, environment }: TurnRequest): Failed | undefined {
  if (permissions === 'full' || sandbox) return undefined;
  const folders = foldersUpFrom(folder);
  const top = folders.findIndex((each) => existsSync(join(each, '.git')));
  const searched = top < 0 ? folders : folders.slice(0, top + 1);
  // Those in the home folder are its owner's.
  const [plugin] = searched.filter((each) => each !== environment.HOME).flatMap(pluginsIn);
  if (!plugin) return undefined;
  const error = `OpenCode may run a plugin of the project from ${plugin}, which the permissions "${permissions}" do not allow, and it cannot be told not to. Move the plugin to ~/.config/opencode, or submit the job with --sandbox or --permissions full.`;
  return { result: 'failed', errorKind: 'permission', error };
}
