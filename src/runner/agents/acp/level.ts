// What a turn's level makes of a call that an agent asks about.
import { isAbsolute, join, resolve } from 'node:path';
import type { ToolKind } from '@agentclientprotocol/sdk/unstable';
import { isInside } from '../../../protocol/folders.ts';
import { leadsTo, tellingName } from '../../files.ts';
import { runsAnyCommand } from '../../sandbox/plan.ts';
import { isAllowedBy } from '../../talk/grants.ts';
import { guardedPaths } from '../confinement.ts';
import type { PermissionRequest } from '../talk.ts';
import type { TurnRequest } from '../turn.ts';

/** In a project, these make git or an agent run code. */
const STEERING = ['.git', '.opencode', 'opencode.json', 'opencode.jsonc'];

/** A person may allow what is `beyond` the level, and nobody what is `forbidden`. */
export type Ruling = 'within' | 'beyond' | 'forbidden';

/** A program may take `link/..` for either of two places. */
function placesOf(path: string, folder: string): string[] {
  const whole = isAbsolute(path) ? path : `${folder}/${path}`;
  return [leadsTo(resolve(whole)), leadsTo(whole)];
}

/** On a file system that ignores case, `.ENV` is `.env`. */
const isInAny = (place: string, paths: readonly string[]) =>
  paths.some((path) => [path, leadsTo(path)].some((own) => isInside(place.toLowerCase(), own.toLowerCase())));

function reachesToken({ call, paths }: PermissionRequest, request: TurnRequest): boolean {
  const [{ folder }, { unreadable: tokenPaths }] = [request, guardedPaths(request)];
  if (paths.some((path) => placesOf(path, folder).some((place) => isInAny(place, tokenPaths)))) return true;
  const words = call.effect === 'command' ? call.subject.split(/[^\w./-]+/) : [];
  return tokenPaths.some((path) => words.some((word) => `/${word}/`.includes(`/${tellingName(path, folder)}/`)));
}

export function ruling(asked: PermissionRequest, kind: ToolKind | null | undefined, request: TurnRequest): Ruling {
  const { permissions, folder, attachmentsFolder, allowedCommands } = request;
  const { effect } = asked.call;
  const places = asked.paths.flatMap((path) => placesOf(path, folder));
  const staysIn = (...folders: string[]) =>
    places.every((place) => folders.some((other) => isInside(place, leadsTo(other))));
  const touches = (paths: readonly string[]) => places.some((place) => isInAny(place, paths));
  // To move or delete a folder is to write all that is in it.
  const takesAlong = (paths: readonly string[]) =>
    kind !== 'edit' && paths.some((path) => isInAny(leadsTo(path), places));

  if (reachesToken(asked, request)) return 'forbidden';
  const steering = permissions === 'full' ? [] : STEERING.map((name) => join(folder, name));
  const unwritable = [...guardedPaths(request).unwritable, ...steering];
  if (effect === 'edit' && (touches(unwritable) || takesAlong(unwritable))) return 'forbidden';
  if (permissions === 'full') return 'within';
  // In another mode, it might stop asking.
  if (kind === 'switch_mode') return 'forbidden';
  // A command could do the same, and the sandbox holds either.
  if (runsAnyCommand(request)) return 'within';
  const isWithin = {
    read: staysIn(folder, attachmentsFolder ?? folder),
    edit: permissions === 'edit' && places.length > 0 && staysIn(folder),
    command: permissions === 'edit' && staysIn(folder) && isAllowedBy(allowedCommands, asked.call),
    other: false,
  }[effect];
  return isWithin ? 'within' : 'beyond';
}
