import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { withDatabase } from '../../src/local/database.ts';
import { applyMigrations } from '../../src/local/migrations.ts';

function emptyDatabase() {
  const folder = mkdtempSync(join(tmpdir(), 'bifrost-migrations-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return {
    save: (name, ...statements) => writeFileSync(join(folder, name), statements.join('--> statement-breakpoint\n')),
    migrate: () => withDatabase(folder, (run) => applyMigrations(run, folder)),
    column: async (sql) => (await withDatabase(folder, (run) => run([sql])))[0].flatMap(Object.values),
  };
}

test('migrations are applied in order and once, triggers and comments included', async () => {
  const { save, migrate, column } = emptyDatabase();
  save('0001_fill.sql', 'INSERT INTO a VALUES (1);', '-- Nothing more.\n');
  save(
    '0000_create.sql',
    '-- The table.\nCREATE TABLE a (n);',
    'CREATE TRIGGER more AFTER INSERT ON a BEGIN\n UPDATE a SET n = n + 1;\n UPDATE a SET n = n * 10;\nEND;',
  );
  expect(await migrate()).toEqual(['0000_create.sql', '0001_fill.sql']);
  expect(await migrate()).toEqual([]);
  expect(await column('SELECT n FROM a')).toEqual([20]);
  expect(await column('SELECT name FROM d1_migrations ORDER BY id')).toEqual(['0000_create.sql', '0001_fill.sql']);
});

test('a migration that fails leaves nothing behind, and is named', async () => {
  const { save, migrate, column } = emptyDatabase();
  save('0000_good.sql', 'CREATE TABLE a (n);');
  save('0001_bad.sql', 'INSERT INTO a VALUES (1);', 'INSERT INTO missing VALUES (1);');
  await expect(migrate()).rejects.toThrow(/0001_bad.sql failed and changed nothing.*no such table: missing/);
  expect(await column('SELECT n FROM a')).toEqual([]);
  expect(await column('SELECT name FROM d1_migrations')).toEqual(['0000_good.sql']);
});
