// What would keep a job waiting all night. `why` tells of it only once the job is pending, which may be after bedtime.
import { runsCommands } from '../../protocol/capabilities.ts';
import { isInside } from '../../protocol/folders.ts';
import type { Job } from '../../protocol/job.ts';
import type { Runner } from '../../protocol/runner.ts';
import { shellWord } from '../../protocol/text.ts';

const hasFolder = ({ roots }: Runner, { payload: { project, cwd } }: Job): boolean =>
  roots?.some(({ name, path, alias = path }) =>
    project ? name === project : !cwd || isInside(cwd, path) || isInside(cwd, alias),
  ) ?? true;

function* warningsOn(job: Job, fleet: Runner[]): Generator<string> {
  const { project, cwd = '' } = job.payload;
  const named = fleet.filter(({ name }) => name === (job.runner ?? name));
  const near = named.filter((runner) => hasFolder(runner, job));
  if (job.status === 'scheduled' && named.length > 0 && near.length === 0) {
    const [what, root] = project ? [`the project ${project}`, `${project}=PATH`] : [cwd, cwd];
    yield `No runner allows ${what}. On the machine that has it, run: bifrost root add ${shellWord(root)}`;
  }
  if (runsCommands(job.payload) && !(near.length ? near : named).some(({ backends }) => backends.includes('shell'))) {
    yield 'No runner allows verify or setup commands, so jobs that have them will wait. Start one with BIFROST_SHELL=1.';
  }
}

export const fleetWarnings = (jobs: Job[], fleet: Runner[]): string[] => [
  ...new Set(jobs.flatMap((job) => [...warningsOn(job, fleet)])),
];
