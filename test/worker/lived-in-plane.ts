// A plane with something in every table, put there through its routes.
import { vi } from 'vitest';
import { CAPABILITIES } from '../../src/protocol/capabilities.ts';
import { HOUR, inMs, JOBS, ok, runSql, session, submit, tokenFor } from './plane.ts';
import { ScriptedRunner, text } from './scripted-runner.ts';

export const AWKWARD = 'It\'s "quoted" \\ \0 \u001b[31m \u2028 😀 {"a":1}\r\n';

/** Stands in for the receiver of notifications, which is down, so they stay in the outbox. */
export const muteReceiver = () => vi.stubGlobal('fetch', async () => new Response('', { status: 503 }));

export const runHost = (name = 'laptop') =>
  ScriptedRunner.started(name, { slots: 4, roots: [{ name: 'app', path: '/app' }], capabilities: CAPABILITIES });

/** Starts a run, and gives a function by which its process speaks. */
export async function startRun(runner) {
  const { runId } = await ok('POST', '/api/runs', { processId: 'release', entry: '/app/release.js', inputs: { n: 1 } });
  const statement = (reports) => ({ runs: { instance: 'first', reports } });
  const { lease } = (await runner.exchange(statement([]))).runs.find((order) => order.runId === runId);
  let [offset, seen] = [0, 0];
  async function say(messages, more) {
    const { runs = [] } = await runner.exchange(statement([{ runId, lease, seen, offset, messages, ...more }]));
    offset += messages.length;
    seen = runs.find((order) => order.runId === runId)?.head ?? seen;
  }
  await say([{ type: 'loaded', sourceHash: 'abc' }]);
  return { runId, say };
}

/** A run that has done one task and waits at a breakpoint. */
export async function waitingRun(runner) {
  const run = await startRun(runner);
  await run.say([{ type: 'task', key: 'build', afterSeq: 0, job: session({ payload: { exclusive: false } }) }]);
  const task = { id: (await ok('GET', `/api/runs/${run.runId}/tasks/build`)).jobId };
  await runner.finish(task, { chunks: [text(1, 'built\n')] });
  await run.say([{ type: 'breakpoint', key: 'ship', afterSeq: 0, question: 'Ship it?' }]);
  return { ...run, task };
}

/** By SQL, with no visit ever due: a visit would write while a test compares tables. */
const addQuietForge = ({ id }) =>
  runSql(
    [
      `INSERT INTO forges VALUES ('f0', 'gitea', 'https://git.test', 'acme/old', 'bifrost', '{}', 'made-up', 'bot',
        '["https://git.test/acme/old.git"]', 'main', 'secret', 'https://plane.test', 0,
        '{"since":0,"seen":{},"sweptLabel":null,"memo":{}}', 8e12, NULL, NULL, NULL, 0)`,
    ],
    ["INSERT INTO forge_issues (forge_id, number, job_id) VALUES ('f0', 1, ?)", id],
    ["INSERT INTO forge_pulls VALUES (?, 'f0', 2, '{}', '{}')", id],
  );

export async function liveIn() {
  muteReceiver();
  await ok('PATCH', '/api/settings', { logDays: 90, timeZone: 'Europe/Berlin' });
  const token = await tokenFor('client', 'ci');
  await ok('POST', '/api/sign-in-links');
  await ok('POST', '/api/notifications', { name: 'phone', url: 'https://receiver.test/hook' });
  await ok('POST', '/api/schedules', { name: 'yearly', cron: '0 3 1 6 *', job: session() });
  await ok('POST', '/api/loops', { sessionId: 'chat', task: 'Keep going', fingerprint: 'a' });
  const runner = await runHost();
  const run = await waitingRun(runner);

  const part = await ok('POST', '/api/uploads', { data: btoa('A log') });
  const attachments = [{ name: 'app.log', bytes: part.bytes, parts: [part.id] }];
  const request = session({ payload: { prompt: AWKWARD, worktree: true, attachments, artifacts: ['*.md'] } });
  const keyed = () => ok('POST', JOBS, request, { token, headers: { 'idempotency-key': 'once' } });
  const done = await keyed();
  await runner.poll();
  await ok('POST', `${JOBS}/${done.id}/parts`, { data: btoa('A report') });
  await runner.report(done, {
    chunks: [text(1, AWKWARD), { seq: 2, type: 'tool', tool: 'Edit', text: 'a.ts' }],
    sessionId: 'session-1',
    work: { branch: 'bifrost/fix', commit: 'abc', diffstat: { files: 1, insertions: 1, deletions: 0 } },
    outcome: {
      result: 'done',
      patch: `+${AWKWARD}`,
      usage: { inputTokens: 10, outputTokens: 2, cachedTokens: 0, costUsd: 0.1 + 0.2 },
    },
  });

  await ok('POST', `/api/changes/${done.id}/comments`, { body: AWKWARD });
  const moved = { commit: 'def', diffstat: { files: 2, insertions: 2, deletions: 0 }, patch: `-${AWKWARD}` };
  await runner.exchange({ changes: { revision: null, sightings: [{ id: done.id, knownCommit: 'abc', moved }] } });

  await addQuietForge(done);

  const running = await submit();
  await runner.poll();
  await runner.report(running, { chunks: [text(1)] });
  const chained = await submit({ after: [running.id] });
  const later = await submit({ scheduledAt: inMs(HOUR) });
  const pending = await submit({ runner: 'desktop' });
  return { token, keyed, runner, run, done, running, chained, later, pending };
}
