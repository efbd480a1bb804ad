import * as shapes from '../../protocol/forge.ts';
import { historyTable, setupTable } from '../db/tables.ts';
import type { Feature } from '../engine/feature.ts';
import { forgesInMemory } from './book.ts';
import * as commands from './commands.ts';
import { noticeNews, visitForges } from './duties.ts';
import { forgeItems } from './records.ts';
import { forgeRoutes } from './routes.ts';
import { forges, issues, pulls } from './schema.ts';

export default {
  routes: forgeRoutes,
  shapes: [shapes],
  tables: [setupTable(forges), historyTable(issues), historyTable(pulls)],
  commands: { ...commands },
  duties: [visitForges, noticeNews],
  live: [forgesInMemory],
  inbox: forgeItems,
} satisfies Feature;
