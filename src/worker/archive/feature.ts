import * as archiveShapes from '../../protocol/archive.ts';
import { localTable } from '../db/tables.ts';
import type { Feature } from '../engine/feature.ts';
import { liveState } from '../engine/memory.ts';
import { coordinator } from '../engine/schema.ts';
import { beginExport, beginImport, finishImport, importPage, importUnderWay, undoImport } from './commands.ts';
import { archiveRoutes } from './routes.ts';
import { imports } from './schema.ts';
import { unfinishedImports } from './writes.ts';

/** D1 holds part of an archive, on which nothing may act. */
const importing = liveState(
  (db) => [unfinishedImports(db)],
  ([rows]) => rows.length > 0,
);

export default {
  routes: archiveRoutes,
  shapes: [archiveShapes],
  tables: [imports, coordinator].map(localTable),
  interludes: { beginExport, beginImport, importPage, finishImport, undoImport },
  live: [importing],
  halt: (memory) => (memory.of(importing) ? importUnderWay() : undefined),
} satisfies Feature;
