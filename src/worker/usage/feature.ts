import * as usageReportShapes from '../../protocol/usage-report.ts';
import { historyTable } from '../db/tables.ts';
import type { Feature } from '../engine/feature.ts';
import { usageRoute } from './routes.ts';
import { dailyUsage } from './schema.ts';

export default {
  routes: [usageRoute],
  shapes: [usageReportShapes],
  tables: [historyTable(dailyUsage)],
} satisfies Feature;
