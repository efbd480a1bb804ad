/**
 * Adds `count` copies of a stored job, each with an id of its own. Copying the product's own row keeps
 * a large history true to the schema, and is far quicker than submitting it.
 */
export async function copyJob(run, id, count) {
  const [results] = await run(["SELECT name FROM pragma_table_info('jobs') WHERE name NOT IN ('seq', 'id')"]);
  const columns = results.map(({ name }) => `"${name}"`).join(', ');
  const copy = `
    WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ?1)
    INSERT INTO jobs (id, ${columns}) SELECT lower(hex(randomblob(8))), ${columns} FROM copies, jobs WHERE id = ?2`;
  for (let left = count; left > 0; left -= 50_000) await run([copy, Math.min(left, 50_000), id]);
}
