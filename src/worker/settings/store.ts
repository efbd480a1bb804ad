import { eq } from 'drizzle-orm';
import type { Settings } from '../../protocol/plane-settings.ts';
import { asWrite, type Database, type Write } from '../db/database.ts';
import type { Cycle } from '../engine/cycle.ts';
import { liveState } from '../engine/memory.ts';
import { settings } from './schema.ts';

export const settingRows = (db: Database) => db.select().from(settings);

export const toSettings = (rows: (typeof settings.$inferSelect)[]): Settings =>
  Object.fromEntries(rows.map(({ name, value }) => [name, value]));

/** Undefined clears the setting. */
export const saveSetting = (db: Database, name: string, value: unknown): Write =>
  asWrite(
    db,
    value === undefined
      ? db.delete(settings).where(eq(settings.name, name))
      : db.insert(settings).values({ name, value }).onConflictDoUpdate({ target: settings.name, set: { value } }),
  );

export const settingsInMemory = liveState(
  (db) => [settingRows(db)],
  ([rows]) => ({ current: toSettings(rows) }),
);

export const settingsOf = ({ memory }: Cycle): Settings => memory.of(settingsInMemory).current;
