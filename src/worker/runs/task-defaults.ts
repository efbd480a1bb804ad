// What was set for all of a run's tasks. The plane applies it, so that no runner or process can leave the sandbox out.
import { BRANCH_PREFIX, slug } from '../../protocol/branch-name.ts';
import type { JobRequest, Payload } from '../../protocol/job-request.ts';
import { JOB_TYPES } from '../../protocol/job-types.ts';
import type { TaskDefaults } from '../../protocol/runs/task-defaults.ts';
import { narrowHosts, type Sandbox } from '../../protocol/sandbox.ts';
import { shortId } from '../../protocol/text.ts';
import { worktreeOptions } from '../../protocol/work.ts';
import type { RunRow } from './schema.ts';

function forAgent({ type, payload }: JobRequest, defaults: TaskDefaults): Payload {
  const { model, permissions, allow, ...rest } = defaults;
  const isOtherBackend = payload.backend !== undefined && payload.backend !== defaults.backend;
  const onlyReads = JOB_TYPES[type].readOnly || payload.permissions === 'read';
  return { ...rest, ...(!isOtherBackend && { model }), ...(!onlyReads && { permissions, allow }) };
}

/** One branch for the whole run, on the runner that has its process. A task that names its own place keeps that. */
function sharing({ payload }: JobRequest, run: RunRow): Partial<JobRequest> | undefined {
  const options = worktreeOptions(run.tasks?.worktree);
  if (!options || payload.worktree !== undefined || payload.repo || payload.project) return undefined;
  const branch = options.branch ?? `${BRANCH_PREFIX}${slug(run.processId) || 'run'}-${shortId(run.id)}`;
  return { runner: run.runnerName ?? undefined, payload: { worktree: { ...options, branch } } };
}

/** A task reaches only the hosts that both it and its run allow. */
function narrower(forAll?: Sandbox, own?: Sandbox): Sandbox | undefined {
  const [runs, tasks] = [forAll, own].map((sandbox) => (typeof sandbox === 'object' ? sandbox.hosts : undefined));
  return tasks ? { hosts: runs ? narrowHosts(runs, tasks).hosts : tasks } : forAll || own;
}

export function withDefaults(job: JobRequest, run: RunRow): JobRequest {
  const { sandbox: forAll, worktree: _, ...defaults } = run.tasks ?? {};
  const sandbox = narrower(forAll, job.payload.sandbox);
  const shared = sharing(job, run);
  const usual = job.payload.backend === 'shell' ? {} : forAgent(job, defaults);
  return { ...shared, ...job, payload: { ...usual, ...shared?.payload, ...job.payload, sandbox } };
}
