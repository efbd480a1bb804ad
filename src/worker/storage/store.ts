import type { Storage } from '../../protocol/storage.ts';
import { insertRows } from '../db/bulk.ts';
import type { Database, Write } from '../db/database.ts';
import { type Env, variablesOf } from '../env.ts';
import { storageOf } from './rules.ts';
import { storageWarning } from './schema.ts';

/** D1 gives its size with every answer. */
export const readStorage = async (db: Database, env: Env): Promise<Storage> =>
  storageOf((await db.$client.prepare('SELECT 1').run()).meta.size_after, variablesOf(env));

export const lastWarnedAt = async (db: Database): Promise<number> =>
  (await db.select().from(storageWarning).get())?.toldAt ?? 0;

export const saveWarning = (db: Database, toldAt: number): Write[] =>
  insertRows(db, storageWarning, [{ id: 1, toldAt }], 'id');
