// Counts the lines of some files side by side, and adds them up. It needs no agent account.
//
//   bifrost run:create --entry examples/runs/count-lines.js --inputs '{"files": ["README.md", "LICENSE"]}' --wait

const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** @type {import('bifrost-jobs').Process<{ files?: string[] }>} */
export default async function ({ files = ['README.md'] }, ctx) {
  const counts = await Promise.all(
    files.map(async (file) => {
      const job = { type: 'workflow', payload: { backend: 'shell', command: `wc -l < ${quote(file)}` } };
      const { value } = await ctx.task(`count:${file}`, job, { schema: { type: 'integer' } });
      return value;
    }),
  );
  const lines = counts.reduce((sum, count) => sum + count, 0);
  ctx.log('total', `${lines} lines in ${files.length} files`);
  return { lines };
}
