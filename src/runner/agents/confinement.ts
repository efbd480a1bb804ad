import { join } from 'node:path';
import { runsAnyCommand } from '../sandbox/plan.ts';
import type { Confinement, Invocation } from './adapter.ts';
import { ofEveryAdapter } from './adapters.ts';
import type { TurnContext } from './launch.ts';
import type { TurnRequest } from './turn.ts';

/** What a turn's agent is kept from. Under `read` there is no need to list what it must not write. */
export function guardedPaths(request: TurnRequest): Record<'unwritable' | 'unreadable', readonly string[]> {
  // A sandbox hides these, and has its temporary folder among them.
  const { protectedPaths, tokenPaths } = request.sandbox ? { protectedPaths: [], tokenPaths: [] } : request;
  // Each CLI guards its own project settings, but would let its agent write another's.
  const settingsFolders = ofEveryAdapter(({ settingsFolder }) => join(request.folder, settingsFolder));
  const unwritable = { read: [], edit: [...protectedPaths, ...settingsFolders], full: protectedPaths }[
    request.permissions
  ];
  return { unwritable, unreadable: tokenPaths };
}

/** Puts on a turn the limits of its level, which are the same for every CLI. */
export function confine<Rule>(confinement: Confinement<Rule>, context: TurnContext): Invocation {
  const { request } = context;
  const { permissions, allowedCommands } = request;
  const { unwritable, unreadable } = guardedPaths(request);
  const rules = [
    ...confinement.levels[permissions],
    ...(permissions === 'edit' ? allowedCommands : []).flatMap((command) => confinement.allowCommand(command)),
    ...(runsAnyCommand(request) ? confinement.anyCommand : []),
    ...unwritable.flatMap((path) => confinement.denyWriting(path, request)),
    ...unreadable.flatMap((path) => confinement.denyReading(path, request)),
  ];
  return confinement.apply(rules, context);
}
