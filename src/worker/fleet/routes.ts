import { z } from 'zod';
import { ReleaseRequest, Runner } from '../../protocol/runner.ts';
import { ROLES } from '../../protocol/token.ts';
import { actingRunner } from '../auth/caller.ts';
import { type RouteContext, route } from '../http/route.ts';
import { drain, forget, release, unknownRunner } from './commands.ts';
import { withLastPings } from './quiet.ts';
import { runnerRecord } from './record.ts';
import { runnersWithLoad } from './store.ts';

const RUNNER = '/api/runners/{name}';

async function visibleRunners({ db, caller, coordinator }: RouteContext): Promise<Runner[]> {
  const { runners, loadOf } = await runnersWithLoad(db);
  return (await withLastPings(coordinator, runners))
    .filter(({ name }) => name === (caller.runner ?? name))
    .map((runner) => runnerRecord(runner, loadOf(runner)));
}

export const runnerRoutes = [
  route(
    {
      method: 'get',
      paths: ['/api/runners'],
      summary: 'List runners',
      roles: ROLES,
      result: z.object({ runners: z.array(Runner) }),
    },
    async (context) => ({ runners: await visibleRunners(context) }),
  ),

  route({ method: 'get', paths: [RUNNER], summary: 'Get a runner', roles: ROLES, result: Runner }, async (context) => {
    const runner = (await visibleRunners(context)).find(({ name }) => name === context.params.name);
    if (!runner) throw unknownRunner(context.params.name);
    return runner;
  }),

  route(
    { method: 'delete', paths: [RUNNER], summary: 'Forget an offline runner', roles: ['admin'], result: Runner },
    async ({ coordinator, params }) => coordinator.run(forget, params.name),
  ),

  route(
    {
      method: 'post',
      paths: [`${RUNNER}/release`],
      summary: "Lift a runner's cooldowns and holds",
      roles: ['admin', 'runner'],
      body: ReleaseRequest,
      result: Runner,
    },
    async ({ caller, coordinator, params, body }) =>
      coordinator.run(release, actingRunner(caller, params.name), body.backend),
  ),

  route(
    {
      method: 'post',
      paths: [`${RUNNER}/drain`],
      summary: 'Give a runner no new jobs',
      roles: ['admin', 'runner'],
      result: Runner,
    },
    ({ caller, coordinator, params }) => coordinator.run(drain, actingRunner(caller, params.name), true),
  ),

  route(
    {
      method: 'delete',
      paths: [`${RUNNER}/drain`],
      summary: 'Give a drained runner jobs again',
      roles: ['admin'],
      result: Runner,
    },
    ({ coordinator, params }) => coordinator.run(drain, params.name, false),
  ),
];
