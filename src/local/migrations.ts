import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RunSql, Statement } from './database.ts';

/** Wrangler's own table, so that `wrangler d1 migrations` and this agree on what has been applied. */
const LEDGER = `CREATE TABLE IF NOT EXISTS d1_migrations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT UNIQUE,
  applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL
)`;

// D1 refuses a statement that is only comments.
const hasCode = (sql: string) => sql.split('\n').some((line) => line.trim() && !line.trim().startsWith('--'));

/** Applies the folder's new migrations in order, each all or none, and gives their names. */
export async function applyMigrations(run: RunSql, folder: string): Promise<string[]> {
  const [, ledger = []] = await run([LEDGER], ['SELECT name FROM d1_migrations']);
  const applied = new Set(ledger.map(({ name }) => name));
  const due = (await readdir(folder)).filter((name) => name.endsWith('.sql') && !applied.has(name)).sort();
  for (const name of due) {
    const pieces = (await readFile(join(folder, name), 'utf8')).split('--> statement-breakpoint').filter(hasCode);
    const statements = pieces.map((sql): Statement => [sql.trim()]);
    await run(...statements, ['INSERT INTO d1_migrations (name) VALUES (?)', name]).catch((error: Error) => {
      throw new Error(`The migration ${name} failed and changed nothing: ${error.message}`);
    });
  }
  return due;
}
