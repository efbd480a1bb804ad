import type { Backend, Permissions } from '../../protocol/backends.ts';
import { capabilitiesFor, runsCommands } from '../../protocol/capabilities.ts';
import { isInRoot } from '../../protocol/folders.ts';
import { JOB_TYPES } from '../../protocol/job-types.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import type { Choice, JobRow } from '../jobs/schema.ts';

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
  permissions?: Permissions;
  /** It has a `verify` or `setup` line. */
  runsCommands?: true;
  /** It is an agent that writes in the folder itself, and so needs the folder to itself. */
  exclusive?: true;
}

export const sameChoice = (a: Choice, b: Choice): boolean => a.backend === b.backend && a.model === b.model;

export function needsOf(job: JobRow): Needs {
  const { project, cwd, permissions, worktree, exclusive = true } = job.payload;
  const writes = job.backend !== 'shell' && !JOB_TYPES[job.type].readOnly && permissions !== 'read';
  const current = { backend: job.backend, model: job.model };
  return {
    choices: [current, ...job.choices.filter((choice) => !sameChoice(choice, current))],
    capabilities: capabilitiesFor(job.type, job.payload),
    labels: job.labels.toSorted(),
    runner: job.runner ?? undefined,
    boundTo: job.boundTo ?? undefined,
    portable: job.portable || undefined,
    project,
    cwd,
    permissions,
    runsCommands: runsCommands(job.payload) || undefined,
    exclusive: (exclusive && writes && !worktree) || undefined,
  };
}

export const needsOfQueue = (queue: string): Needs => JSON.parse(queue);

export const hasBackend = ({ profile }: RunnerRow, backend: Backend): boolean =>
  profile.backends?.includes(backend) ?? true;

/** What a runner must have, in the order that `why` narrows the fleet down. */
export const REQUIREMENTS = {
  name: ({ boundTo, runner }, { name }) => (boundTo ?? runner ?? name) === name,
  backend: ({ choices }, runner) => choices.some(({ backend }) => hasBackend(runner, backend)),
  labels: ({ labels }, { profile }) => labels.every((label) => profile.labels?.includes(label)),
  capabilities: ({ capabilities }, { profile }) =>
    capabilities.every((capability) => profile.capabilities?.includes(capability) ?? true),
  folder: ({ project, cwd }, { profile: { roots } }) => {
    if (!roots) return true;
    if (project) return roots.some((root) => root.name === project);
    return !cwd || roots.some((root) => isInRoot(cwd, root));
  },
  shell: (needs, runner) => !needs.runsCommands || hasBackend(runner, 'shell'),
} satisfies Record<string, (needs: Needs, runner: RunnerRow) => boolean>;
export type Requirement = keyof typeof REQUIREMENTS;

export const REQUIREMENT_NAMES = Object.keys(REQUIREMENTS) as Requirement[];

export const unmetRequirement = (needs: Needs, runner: RunnerRow): Requirement | undefined =>
  REQUIREMENT_NAMES.find((name) => !REQUIREMENTS[name](needs, runner));
