import * as planeSettingsShapes from '../../protocol/plane-settings.ts';
import { setupTable } from '../db/tables.ts';
import type { Feature } from '../engine/feature.ts';
import * as commands from './commands.ts';
import { settingsRoutes } from './routes.ts';
import { settings } from './schema.ts';
import { settingsInMemory } from './store.ts';

export default {
  routes: settingsRoutes,
  shapes: [planeSettingsShapes],
  tables: [setupTable(settings)],
  commands,
  live: [settingsInMemory],
} satisfies Feature;
