import { expect, test } from 'vitest';
import { call, claim, JOBS, ok, patch, session, show, submit, useEmptyPlane } from './plane.ts';

useEmptyPlane();

const titles = async (query) => (await ok('GET', `${JOBS}?${query}`)).jobs.map((job) => job.title);

test('filters select by status, type, runner and title, and combine', async () => {
  await claim(await submit({ title: 'Fix 100% of it' }), 'a');
  await ok('POST', JOBS, { type: 'research', payload: { topic: 'Fix_rates' } });
  await ok('DELETE', `/jobs/${(await submit({ title: 'Gone' })).id}`);

  expect(await titles('')).toEqual(['Gone', 'Fix_rates', 'Fix 100% of it']);
  expect(await titles('status=running,Cancelled&order=asc')).toEqual(['Fix 100% of it', 'Gone']);
  expect(await titles('status=pending&status=cancelled&type=&cursor=')).toEqual(['Gone', 'Fix_rates']);
  expect(await titles('type=research')).toEqual(['Fix_rates']);
  expect(await titles('runner=a')).toEqual(['Fix 100% of it']);
  expect(await titles('q=FIX&status=pending')).toEqual(['Fix_rates']);
  expect(await titles('q=%25')).toEqual(['Fix 100% of it']);
  expect(await titles(`q=${'x'.repeat(100)}`)).toEqual([]);
});

test.each(['desc', 'asc'])('paging %s gives each job once, while more arrive', async (order) => {
  const { jobs } = await ok('POST', JOBS, Array(25).fill(session()));
  const seen = [];
  let cursor = '';
  do {
    const page = await ok('GET', `${JOBS}?type=session&limit=5&order=${order}&cursor=${cursor}`);
    seen.push(...page.jobs.map((job) => job.id));
    cursor = page.nextCursor;
    await ok('POST', JOBS, { type: 'clara', payload: { mode: 'tidy' } });
  } while (cursor);
  const ids = jobs.map((job) => job.id);
  expect(seen).toEqual(order === 'asc' ? ids : ids.toReversed());
});

test('a list has 50 jobs by default, and cuts long texts that the record keeps', async () => {
  await ok('POST', JOBS, Array(50).fill(session()));
  const job = await claim(await submit({ payload: { prompt: 'p'.repeat(9000), cwd: '/app' } }));
  await patch(job, { output: 'o'.repeat(9000) });
  const { jobs } = await ok('GET', JOBS);
  expect(jobs).toHaveLength(50);
  expect(jobs[0].payload).toEqual({ prompt: `${'p'.repeat(499)}…`, cwd: '/app' });
  expect(jobs[0].output).toBe(`${'o'.repeat(499)}…`);
  expect((await show(job)).output).toHaveLength(9000);
});

test('a unique prefix of an id is enough, and an ambiguous one is named', async () => {
  const { jobs } = await ok('POST', JOBS, Array(17).fill(session()));
  expect(await show({ id: jobs[0].id.slice(0, 10).toUpperCase() })).toEqual(jobs[0]);
  const [shared] = [...Map.groupBy(jobs, (job) => job.id[0])].find(([, alike]) => alike.length > 1);
  expect(await call('DELETE', `/jobs/${shared}`)).toMatchObject({ status: 400, body: { code: 'ambiguous_id' } });
});

test('a search ignores the case of any alphabet, and finds names and ids', async () => {
  const pangram = 'Съешь же ещё этих мягких французских булок, да выпей чаю';
  const [job] = await Promise.all(
    ['Überprüfung', pangram, 'ΟΔΌΣ'].map((title) => submit({ title, name: `n${title.length}` })),
  );
  const found = (q) => titles(`q=${encodeURIComponent(q)}`);
  for (const q of ['über', 'ÜBERPRÜF', 'u\u0308ber', 'N11', job.id, job.id.slice(0, 8).toUpperCase()]) {
    expect(await found(q), q).toEqual(['Überprüfung']);
  }
  expect(await found(pangram.toUpperCase())).toEqual([pangram]);
  expect(await found('οδός')).toEqual(['ΟΔΌΣ']);
  expect(await found(String.fromCodePoint(...Array.from({ length: 200 }, (_, n) => 0x100 + n)))).toEqual([]);
});

test("a name finds its newest job, a retry keeps it, and a job's descendants can be listed", async () => {
  const first = await ok('DELETE', `/jobs/${(await submit({ name: 'flaky' })).id}`);
  const retry = await ok('POST', `${JOBS}/flaky/retry`);
  expect(await show({ id: 'flaky' })).toMatchObject({ id: retry.id, name: 'flaky' });
  const followUp = await ok('POST', `${JOBS}/${first.id}/resume`, { prompt: 'More' });
  expect(await show(first)).toMatchObject({ successorId: followUp.id });
  expect((await ok('GET', `${JOBS}?parent=${first.id}`)).jobs).toMatchObject([
    { id: followUp.id, isFollowUp: true },
    { id: retry.id, isFollowUp: false },
  ]);
  expect((await ok('GET', `${JOBS}?since=${first.completedAt}`)).jobs).toMatchObject([{ id: first.id }]);
});
