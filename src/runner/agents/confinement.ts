import { join } from 'node:path';
import { runsAnyCommand } from '../sandbox/plan.ts';
import type { Confinement, Invocation } from './adapter.ts';
import { ofEveryAdapter } from './adapters.ts';
import type { TurnContext } from './launch.ts';

/** Puts on a turn the limits of its level, which are the same for every CLI. */
export function confine<Rule>(confinement: Confinement<Rule>, context: TurnContext): Invocation {
  const { request } = context;
  const { permissions, folder, allowedCommands } = request;
  // A sandbox hides these, and has its temporary folder among them.
  const { protectedPaths, tokenPaths } = request.sandbox ? { protectedPaths: [], tokenPaths: [] } : request;
  // Each CLI guards its own project settings, but would let its agent write another's.
  const settingsFolders = ofEveryAdapter(({ settingsFolder }) => join(folder, settingsFolder));
  const unwritable = { read: [], edit: [...protectedPaths, ...settingsFolders], full: protectedPaths }[permissions];
  const rules = [
    ...confinement.levels[permissions],
    ...(permissions === 'edit' ? allowedCommands : []).flatMap((command) => confinement.allowCommand(command)),
    ...(runsAnyCommand(request) ? confinement.anyCommand : []),
    ...unwritable.flatMap((path) => confinement.denyWriting(path, request)),
    ...tokenPaths.flatMap((path) => confinement.denyReading(path, request)),
  ];
  return confinement.apply(rules, context);
}
