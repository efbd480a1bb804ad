import { setupTable } from '../db/tables.ts';
import type { Feature } from '../engine/feature.ts';
import { expire } from './duties.ts';
import { retention } from './schema.ts';

export default {
  tables: [setupTable(retention)],
  duties: [expire],
} satisfies Feature;
