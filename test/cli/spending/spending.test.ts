import { expect, test } from 'vitest';
import { expectError, sandboxWithUp } from '../sandbox.ts';

const { bifrost, json, up } = sandboxWithUp();
const printed = async (args, options) => (await bifrost(args, options)).stdout;

test('usage shows an unknown cost as unknown, and a total that lacks it as a floor', async () => {
  // One after the other, so that the rows keep their order if midnight falls between the two.
  for (const backend of ['claude', 'codex']) await bifrost(['submit', `For ${backend}`, '-b', backend, '-f']);
  expect(await printed(['usage', '--by', 'Backend'])).toMatch(
    /\nclaude .* \$0\.\d\d\ncodex .* unknown\nTotal .* at least \$0\.\d\d\n/,
  );
  expect(await printed(['usage', '--by', 'job'])).toMatch(
    /\$0\.\d\d +For claude\n.* unknown +For codex\nTotal .* at least .* 2 jobs\n/,
  );
  const { usage, total } = await json(['usage']);
  expect(usage).toMatchObject([
    { backend: 'claude', model: 'opus' },
    { backend: 'codex', costUsd: null },
  ]);
  expect(total).toMatchObject({ costUsd: usage[0].costUsd, unpriced: 1 });
  expectError(await bifrost(['usage', '--by', 'job,day']), 2, '--by takes job, or any of');
});

test("a day's cap takes this machine's zone once, keeps its other half, and holds jobs until it is lifted", async () => {
  // Midnight would lift the cap, so the zone is one where that is hours away.
  const TZ = new Date().getUTCHours() < 12 ? 'Asia/Tokyo' : 'America/Denver';
  await bifrost(['budget', '--day-cost', '$50', '--reserve', '20%'], { env: { TZ } });
  await bifrost(['submit', 'Spend', '-f']);
  expect(await printed(['budget', '--day-tokens', '1'], { env: { TZ: 'Europe/Oslo' } })).toMatch(
    new RegExp(String.raw`^Cap a day +\$50\.00 or 1 token\n.*Reserve +20%.*${TZ}.*\nReached `, 's'),
  );
  const job = await json(['submit', 'Held']);
  expect(job.why.code).toBe('budget');
  expect(await json(['budget', '--day-cost', 'none', '--day-tokens', 'off'])).not.toHaveProperty('dayBudget');
  expect((await up.client.jobs.wait(job.id)).status).toBe('done');
  expectError(await bifrost(['budget', '--job-cost', '1,5']), 2, 'must be an amount in US dollars');
});

test.each([
  [['queue', 'pause'], ['queue'], /paused.*\nJobs: 1 pending\./],
  [['runners', 'drain', 'laptop'], ['runners'], /laptop +draining/],
])('after %j a job waits, until the command that its fix names', async (stop, look, state) => {
  await bifrost(stop);
  const job = await json(['submit', 'Held']);
  expect(await printed(look)).toMatch(state);
  await bifrost(job.why.fix.split('bifrost ')[1].split(' '));
  expect((await up.client.jobs.wait(job.id)).status).toBe('done');
});

test('a setting is changed by its path in any spelling, and leaves its neighbours', async () => {
  await bifrost(['settings', 'set', 'models.claude', 'sonnet']);
  expect((await json(['settings', 'set', 'Models.Codex', 'o4'])).models).toEqual({ claude: 'sonnet', codex: 'o4' });
  expect(await printed(['settings', 'set', 'log-days', '0'])).toMatch(/^logDays +0$/m);
  expect((await json(['settings', 'unset', 'models.claude'])).models).toEqual({ codex: 'o4' });
  expectError(await bifrost(['settings', 'set', 'timezon', 'UTC']), 2, 'Did you mean "timeZone"?');
  expectError(await bifrost(['settings', 'set', 'paused', 'maybe']), 2, 'must be true or false');
});
