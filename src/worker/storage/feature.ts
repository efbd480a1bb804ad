import * as storageShapes from '../../protocol/storage.ts';
import { localTable } from '../db/tables.ts';
import type { Feature } from '../engine/feature.ts';
import { lastWarning, warnOfFilling } from './duties.ts';
import { storageRoute } from './routes.ts';
import { storageWarning } from './schema.ts';

export default {
  routes: [storageRoute],
  shapes: [storageShapes],
  tables: [localTable(storageWarning)],
  duties: [warnOfFilling],
  live: [lastWarning],
} satisfies Feature;
