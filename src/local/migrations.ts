import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

interface Statement {
  bind(...values: unknown[]): Statement;
  all<Row>(): Promise<{ results: Row[] }>;
}

/** The part of D1 that migrating needs. */
export interface Database {
  prepare(sql: string): Statement;
  batch(statements: Statement[]): Promise<unknown>;
}

/** Wrangler's own table, so that `wrangler d1 migrations` and this agree on what has been applied. */
const LEDGER = `CREATE TABLE IF NOT EXISTS d1_migrations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT UNIQUE,
  applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL
)`;

// D1 refuses a statement that is only comments.
const hasCode = (sql: string) => sql.split('\n').some((line) => line.trim() && !line.trim().startsWith('--'));

/** Applies the folder's new migrations in order, each all or none, and gives their names. */
export async function applyMigrations(database: Database, folder: string): Promise<string[]> {
  await database.prepare(LEDGER).all();
  const { results } = await database.prepare('SELECT name FROM d1_migrations').all<{ name: string }>();
  const applied = new Set(results.map(({ name }) => name));
  const due = (await readdir(folder)).filter((name) => name.endsWith('.sql') && !applied.has(name)).sort();
  for (const name of due) {
    const statements = (await readFile(join(folder, name), 'utf8')).split('--> statement-breakpoint').filter(hasCode);
    const record = database.prepare('INSERT INTO d1_migrations (name) VALUES (?)').bind(name);
    await database.batch([...statements.map((sql) => database.prepare(sql.trim())), record]).catch((error: Error) => {
      throw new Error(`The migration ${name} failed and changed nothing: ${error.message}`);
    });
  }
  return due;
}
