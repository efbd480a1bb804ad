import * as scheduleShapes from '../../protocol/schedule.ts';
import { historyTable } from '../db/tables.ts';
import type { Feature } from '../engine/feature.ts';
import * as commands from './commands.ts';
import { fireSchedules } from './duties.ts';
import { scheduleRoutes } from './routes.ts';
import { schedules } from './schema.ts';

export default {
  routes: scheduleRoutes,
  shapes: [scheduleShapes],
  tables: [historyTable(schedules)],
  commands,
  duties: [fireSchedules],
} satisfies Feature;
