// Changes as tests make them: a scripted runner ends worktree jobs with commits, and answers landings.
import { call, ok, pass, SECOND, show, submit } from '../plane.ts';
import { ScriptedRunner } from '../scripted-runner.ts';

export const CHANGES = '/api/changes';

export const patchOf = (path, ...lines) =>
  `diff --git a/${path} b/${path}\nnew file mode 100644\nindex 0000000..1111111\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1,${lines.length} @@\n${lines.map((line) => `+${line}\n`).join('')}`;

export const landingRunner = (name = 'laptop', profile = {}) =>
  ScriptedRunner.started(name, {
    slots: 30,
    capabilities: ['session', 'workflow', 'worktree', 'verify', 'budget', 'landing'],
    ...profile,
  });

/** Ends a job that the runner has been given, with a commit on its branch. */
export async function commitOn(runner, job, { outcome, ...work } = {}) {
  if (!runner.held.has(job.id)) await runner.exchange();
  const { branch = `bifrost/${job.id}` } = runner.held.get(job.id).work;
  const diffstat = { files: 1, insertions: 1, deletions: 0 };
  await runner.report(job, {
    sessionId: 'session-1',
    work: { branch, commit: `commit-${job.id}`, diffstat, repository: '/shop', target: 'main', ...work },
    outcome: { result: 'done', patch: patchOf('a.txt', job.id), ...outcome },
  });
}

export const worktreeJob = ({ payload, ...more } = {}) => submit({ payload: { worktree: true, ...payload }, ...more });

export async function makeChange(runner, request, work) {
  const job = await worktreeJob(request);
  await commitOn(runner, job, work);
  return job;
}

export const change = ({ id }) => ok('GET', `${CHANGES}/${id}`);
export const listed = async (query = '') => (await ok('GET', CHANGES + query)).changes.map(({ id }) => id);
export const act = ({ id }, action, body, options) => call('POST', `${CHANGES}/${id}/${action}`, body, options);
export const idsOf = (jobs) => jobs.map(({ id }) => id);

/** The assignment of the errand of this kind that the runner has, or is given within a second. */
export async function errand(runner, kind) {
  await pass(SECOND);
  await runner.exchange();
  const assignment = [...runner.held.values()].find((held) => held.errand?.[kind]);
  return assignment && { ...assignment, id: assignment.jobId, ...assignment.errand[kind] };
}

/** Ends the runner's landing. Each change lands, unless `others` has another result for its id. */
export async function answerLanding(runner, others = {}) {
  const landing = await errand(runner, 'landing');
  const results = landing.entries.map(({ id }) => ({
    ...{ changeId: id, target: 'main' },
    ...(others[id] ?? { result: 'landed', landedCommit: 'tip', verified: true }),
  }));
  await runner.finish(landing, { work: { results } });
  return { ...landing, job: await show(landing) };
}
