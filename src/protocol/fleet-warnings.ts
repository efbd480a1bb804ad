// What would keep a job waiting all night. `why` tells of it only once the job is pending, which may be after bedtime.
import { AGENT_BACKENDS, addedAgentsOf } from './backends.ts';
import type { Payload } from './job-request.ts';
import type { JobType } from './job-types.ts';
import { needsOf } from './needs.ts';
import { type Candidate, lackOf, type Mismatch, optionsFor, unmetNeeds } from './obstacles.ts';
import type { Runner } from './runner.ts';
import type { Schedule } from './schedule.ts';
import { shellWord } from './text.ts';

/** A job's record, or the job of a schedule. */
export interface Wanted {
  type: JobType;
  payload: Payload;
  runner?: string | null;
  labels?: string[];
}

const asCandidate = ({ repos, backends, labels, roots, capabilities, lacks, ...runner }: Runner): Candidate => ({
  ...runner,
  spoolId: null,
  profile: { backends, labels, roots: roots ?? undefined, repos, capabilities: capabilities ?? undefined, lacks },
});

export const allowCloning = (repo: string): string => `Start a runner with BIFROST_REPOS=${shellWord(repo)}`;

function warningsBy({
  payload: { project, repo, cwd = '', backend },
  runner,
  labels = [],
}: Wanted): Record<Mismatch, string> {
  const [place, root] = project ? [`the project ${project}`, `${project}=PATH`] : [cwd, cwd];
  const allowing = backend === 'shell' ? 'Start one with BIFROST_SHELL=1.' : 'On its machine, run: bifrost doctor';
  return {
    name: `No runner is named ${runner}. See them with: bifrost runners`,
    backend: `No runner that could take the job has ${backend ? `the backend ${backend}` : 'an agent CLI'}. ${allowing}`,
    labels: `No runner has the labels ${labels.join(', ')}. Start one with BIFROST_LABELS=${shellWord(labels.join(','))}.`,
    capabilities: 'No runner supports all that the job asks for. Upgrade Bifrost on the runner, and start it again.',
    folder: repo
      ? `No runner may clone ${repo}. ${allowCloning(repo)}`
      : `No runner allows ${place}. On the machine that has it, run: bifrost root add ${shellWord(root)}`,
    shell:
      'No runner allows verify or setup commands, or allow, so jobs that have them will wait. Start one with BIFROST_SHELL=1.',
  };
}

export function fleetWarnings(job: Wanted, fleet: Runner[]): string[] {
  if (fleet.length === 0) return ['No runner has connected yet. Start one with: bifrost runner'];
  const { type, payload, runner = null, labels = [] } = job;
  // The plane chooses for a job that names no backend.
  const [first, ...others] = payload.backend ? [payload.backend] : [...AGENT_BACKENDS, ...addedAgentsOf(fleet)];
  const choices = [first, ...others, ...(payload.fallback ?? []).map(({ backend }) => backend)].map((backend) => ({
    backend,
    model: null,
  }));
  const needs = needsOf({
    type,
    payload,
    runner,
    labels,
    choices,
    backend: first,
    model: null,
    portable: false,
    boundTo: null,
  });
  return unmetNeeds(optionsFor(needs, fleet.map(asCandidate), { now: 0 })).map(({ kind, nearest }) => {
    const lack = kind === 'capabilities' && lackOf(needs.capabilities, nearest);
    return lack ? `No runner can do all that the job asks for, so it will wait. ${lack}` : warningsBy(job)[kind];
  });
}

/** Why a schedule makes no jobs, or why they do not start. */
export function scheduleWarnings({ error, job, history }: Schedule, fleet: Runner[] | undefined): string[] {
  if (error) return [error];
  const skipped = history.slice(0, 1).filter(({ outcome }) => outcome === 'overlapped' || outcome === 'missed');
  return [...skipped.map(({ text }) => text), ...(fleet ? fleetWarnings(job, fleet) : [])];
}
