// What each real CLI says of its cost and its quota, as the dashboard shows it.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { AGENT_BACKENDS } from '../../src/protocol/backends.ts';
import { dollars } from '../../src/protocol/text.ts';
import { card, textOf, useDashboard } from '../dashboard/dashboard.ts';
import { startMockModelApi } from '../fakes/mock-model-api.mjs';
import { installRealClis, MODELS, realCliEnvironment } from './real-clis.ts';

const RESET_SECONDS = 5400;
const dashboard = useDashboard('serve');
const mock = await startMockModelApi({ resetSeconds: RESET_SECONDS });

beforeAll(async () => {
  await installRealClis();
  await dashboard.sandbox.runner({ env: realCliEnvironment(join(dashboard.sandbox.root, 'user'), mock.url) });
});
afterAll(() => mock.close());

const submit = (backend, prompt) => dashboard.submit(backend, prompt, { payload: { backend, model: MODELS[backend] } });
const finish = async (backend) => dashboard.plane.client.jobs.wait((await submit(backend, 'MOCK_OK')).id);

test("each CLI's tokens are on its job's page, with a cost where it reports one, and the overview adds them up", async () => {
  const jobs = await Promise.all(AGENT_BACKENDS.map(finish));
  const { costUsd } = jobs.find(({ backend }) => backend === 'claude').usage;
  // 120 tokens in and 30 out, at any price from $1 to $30 a million.
  expect(costUsd).toSatisfy((cost) => cost > 150 / 1e6 && cost < 4500 / 1e6);

  const page = await dashboard.open();
  await textOf(page.locator('.totals')).toContain(`Cost, at least\n${dollars(costUsd)}`);
  const spend = card(page, 'Spend by day');
  await textOf(spend).toMatch(/claude/i);
  expect(await spend.innerText()).not.toMatch(/gemini|codex/i);
  await spend.getByText('Tokens', { exact: true }).click();
  await textOf(spend).toMatch(/claude.*gemini.*codex/is);

  for (const { id, backend } of jobs) {
    await page.goto(`${dashboard.plane.url}/remote/${id}`);
    const cost = backend === 'claude' ? dollars(costUsd) : 'Unknown';
    await textOf(page.getByRole('main')).toContain(`Cost\n${cost}\nTokens\n120 in, 30 out`);
  }
});

test("the share of its quota that Claude Code reports holds it back for its owner's reserve", async () => {
  const { settings, runners } = dashboard.plane.client;
  const page = await dashboard.open('/fleet');
  await settings.update({ reservePercent: 95 });
  onTestFinished(() => settings.update({ reservePercent: null }).then(() => runners.release('laptop')));
  await finish('claude');
  await textOf(card(page, 'laptop')).toMatch(
    /claude is held for its owner's reserve.*in 1h (29|30)m.*10% of the quota/s,
  );
});

test.each(AGENT_BACKENDS)('a spent quota of %s shows on the fleet page, with its reset', async (backend) => {
  const page = await dashboard.open('/fleet');
  const job = await submit(backend, 'MOCK_QUOTA');
  await textOf(card(page, 'laptop')).toMatch(
    new RegExp(`${backend}[^.]*(\\.\\S+)? is cooling down. A job may try it in 1h [23]\\dm`),
  );
  expect(await dashboard.statusOf(job)).toBe('rate_limited');
});
