import * as runnerShapes from '../../protocol/runner.ts';
import { setupTable } from '../db/tables.ts';
import type { Feature } from '../engine/feature.ts';
import { runnersInMemory } from './book.ts';
import { drain, forget, heartbeat, markCutOff, release } from './commands.ts';
import { watchRunners } from './duties.ts';
import { storeLastPing, storeRenewals, tellForecast } from './quiet.ts';
import { runnerRoutes } from './routes.ts';
import { runners } from './schema.ts';

export default {
  routes: runnerRoutes,
  shapes: [runnerShapes],
  tables: [setupTable(runners)],
  commands: { heartbeat, release, drain, forget, markCutOff },
  duties: [watchRunners, storeRenewals, tellForecast],
  live: [runnersInMemory],
  onSocketClose: storeLastPing,
} satisfies Feature;
