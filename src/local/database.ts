// D1 as seen from Node. Miniflare's own `getD1Database` and `getWorker` are not used anywhere: they block the thread on
// a helper thread's signal, and on a busy machine a late signal wakes the next call, which fails with "false == true".
import { randomUUID } from 'node:crypto';
import { Miniflare, type WorkerOptions } from 'miniflare';

export type Statement = [sql: string, ...parameters: (string | number)[]];

/** Runs the statements, all or none, and gives the rows of each. */
export type RunSql = (...statements: Statement[]) => Promise<Record<string, unknown>[][]>;

export const DATABASES = { DB: 'bifrost' };

const SQL_WORKER = `export default {
  async fetch(request, { DB }) {
    const statements = (await request.json()).map(([sql, ...parameters]) => DB.prepare(sql).bind(...parameters));
    return DB.batch(statements).then(
      (answers) => Response.json(answers.map(({ results }) => results)),
      (error) => new Response(error.message, { status: 500 }),
    );
  },
};`;

/**
 * A Worker that runs SQL. List it after another, so that only who knows its random name reaches it: Miniflare routes
 * by host, and also by a header that names a Worker.
 */
export function sqlWorker(): { options: WorkerOptions; on(miniflare: Miniflare): RunSql } {
  const name = randomUUID();
  const host = `${name}.invalid`;
  return {
    options: { name, routes: [`${host}/*`], modules: true, script: SQL_WORKER, d1Databases: DATABASES },
    on:
      (miniflare) =>
      async (...statements) => {
        const answer = await miniflare.dispatchFetch(`http://${host}/`, {
          method: 'POST',
          body: JSON.stringify(statements),
        });
        if (!answer.ok) throw new Error(await answer.text());
        return answer.json() as ReturnType<RunSql>;
      },
  };
}

/** Opens the database of a plane that is not running. */
export async function withDatabase<Value>(dataFolder: string, work: (run: RunSql) => Promise<Value>): Promise<Value> {
  const sql = sqlWorker();
  const miniflare = new Miniflare({
    host: '127.0.0.1',
    cf: false,
    defaultPersistRoot: dataFolder,
    workers: [
      { modules: true, script: 'export default { fetch: () => new Response(null, { status: 404 }) }' },
      sql.options,
    ],
  });
  try {
    return await work(sql.on(miniflare));
  } finally {
    await miniflare.dispose();
  }
}
