import * as fileShapes from '../../protocol/files.ts';
import { appendOnlyTable } from '../db/tables.ts';
import type { Feature } from '../engine/feature.ts';
import * as commands from './commands.ts';
import { fileRoutes } from './routes.ts';
import { fileParts, fileUses } from './schema.ts';

export default {
  routes: fileRoutes,
  shapes: [fileShapes],
  tables: [fileParts, fileUses].map(appendOnlyTable),
  commands,
} satisfies Feature;
