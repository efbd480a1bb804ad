import * as sessionShapes from '../../protocol/session.ts';
import * as tokenShapes from '../../protocol/token.ts';
import { localTable, setupTable } from '../db/tables.ts';
import type { Feature } from '../engine/feature.ts';
import { signIns, tokens } from './schema.ts';
import { signInRoutes } from './sign-in-routes.ts';
import { tokenRoutes } from './token-routes.ts';

export default {
  routes: [...tokenRoutes, ...signInRoutes],
  shapes: [sessionShapes, tokenShapes],
  // A sign-in belongs to one plane's address and admin token.
  tables: [setupTable(tokens), localTable(signIns)],
} satisfies Feature;
