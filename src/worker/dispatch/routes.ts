import { z } from 'zod';
import { EXCHANGE_PATH, Exchange, SOCKET_PATH } from '../../protocol/exchange.ts';
import { Name } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { LOOK_PATH, LookAnswer } from '../../protocol/look.ts';
import { actingRunner } from '../auth/caller.ts';
import { requireUpgrade } from '../http/input.ts';
import { route } from '../http/route.ts';
import { exchange } from './exchange.ts';

const forRunners = { roles: ['admin', 'runner'], internal: true, result: z.unknown() } as const;

export const internalRoutes = [
  route(
    {
      ...forRunners,
      method: 'post',
      paths: [EXCHANGE_PATH],
      summary: "A runner's exchange, by polling",
      body: Exchange,
      maxBodyBytes: LIMITS.exchangeBytes,
    },
    async ({ caller, coordinator, body }) => {
      actingRunner(caller, body.runner);
      return coordinator.runForRunner(exchange, { ...body, pings: false });
    },
  ),

  route(
    {
      ...forRunners,
      method: 'post',
      paths: [LOOK_PATH],
      summary: "A runner's answer to a look at a job's files",
      body: LookAnswer,
      maxBodyBytes: LIMITS.exchangeBytes,
    },
    async ({ caller, coordinator, body }) => {
      actingRunner(caller, body.runner);
      await coordinator.looked(body);
      return {};
    },
  ),

  route(
    { ...forRunners, method: 'get', paths: [SOCKET_PATH], summary: "A runner's socket", query: { runner: Name } },
    async ({ request, caller, coordinator, query }) => {
      requireUpgrade(request);
      return coordinator.openSocket({
        kind: 'runner',
        runner: actingRunner(caller, query.runner),
        tokenId: caller.tokenId,
      });
    },
  ),
];
