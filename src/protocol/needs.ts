import type { Backend, Permissions } from './backends.ts';
import { capabilitiesFor, runsCommands } from './capabilities.ts';
import type { Errand } from './change-exchange.ts';
import type { Job } from './job.ts';
import { JOB_TYPES } from './job-types.ts';

/** A backend and model that a job can run on. */
export interface Choice {
  backend: Backend;
  model: string | null;
}

/** All that decides where a job may run. Its JSON is the key of the job's queue, so its shape is a stored format. */
export interface Needs {
  /** The backend in use first, then the others that the job can fall back on. */
  choices: Choice[];
  capabilities: string[];
  labels: string[];
  runner?: string;
  boundTo?: string;
  portable?: true;
  project?: string;
  cwd?: string;
  repo?: string;
  permissions?: Permissions;
  /** It has a `verify` or `setup` line. */
  runsCommands?: true;
  /** It is an agent that writes in the folder itself, and so needs the folder to itself. */
  exclusive?: true;
  /** It is a run's task on this branch, which the run's other tasks may share. */
  branch?: string;
  /** The runner does it itself, whatever backends it has. */
  builtIn?: true;
}

export const sameChoice = (a: Choice, b: Choice): boolean => a.backend === b.backend && a.model === b.model;

type Asking = Pick<Job, 'type' | 'payload' | 'backend' | 'model' | 'labels' | 'runner' | 'portable'> & {
  choices: Choice[];
  boundTo: string | null;
  errand?: Errand | null;
  runId?: string | null;
  work?: { sandboxed?: boolean } | null;
  messages?: readonly unknown[] | null;
};

export function needsOf(job: Asking): Needs {
  const { project, cwd, repo, permissions, worktree, exclusive = true } = job.payload;
  const writes = job.backend !== 'shell' && !JOB_TYPES[job.type].readOnly && permissions !== 'read';
  const current = { backend: job.backend, model: job.model };
  return {
    choices: [current, ...job.choices.filter((choice) => !sameChoice(choice, current))],
    capabilities: [
      ...capabilitiesFor(job.type, job.payload),
      ...(job.errand || (typeof worktree === 'object' && worktree.land) ? ['landing'] : []),
      ...(job.work?.sandboxed && !job.payload.sandbox ? ['sandbox'] : []),
      ...(job.messages?.length ? ['messages'] : []),
    ],
    labels: [...job.labels].sort(),
    runner: job.runner ?? undefined,
    boundTo: job.boundTo ?? undefined,
    portable: job.portable || undefined,
    project,
    cwd,
    repo,
    permissions,
    runsCommands: runsCommands(job.payload) || undefined,
    exclusive: (exclusive && writes && !worktree) || undefined,
    branch: job.runId && typeof worktree === 'object' ? worktree.branch : undefined,
    builtIn: job.errand?.landing && true,
  };
}

export const needsOfQueue = (queue: string): Needs => JSON.parse(queue);
