// What would keep a job waiting all night. `why` tells of it only once the job is pending, which may be after bedtime.
import { runsCommands } from './capabilities.ts';
import { isInRoot } from './folders.ts';
import type { Payload } from './job-request.ts';
import type { Runner } from './runner.ts';
import { shellWord } from './text.ts';

/** A job's record, or the job of a schedule. */
export interface Wanted {
  payload: Payload;
  runner?: string | null;
  labels?: string[];
}

type Need = [isMet: (runner: Runner) => boolean, warning: string];

const hasFolder = ({ roots }: Runner, { project, cwd }: Payload): boolean =>
  roots?.some((root) => (project ? root.name === project : !cwd || isInRoot(cwd, root))) ?? true;

function needsOf({ payload, runner, labels = [] }: Wanted): Need[] {
  const { project, cwd = '', backend, fallback = [] } = payload;
  const [place, root] = project ? [`the project ${project}`, `${project}=PATH`] : [cwd, cwd];
  const allowing = backend === 'shell' ? 'Start one with BIFROST_SHELL=1.' : 'On its machine, run: bifrost doctor';
  return [
    [() => true, 'No runner has connected yet. Start one with: bifrost runner'],
    [({ name }) => name === (runner ?? name), `No runner is named ${runner}. See them with: bifrost runners`],
    [
      (each) => labels.every((label) => each.labels.includes(label)),
      `No runner has the labels ${labels.join(', ')}. Start one with BIFROST_LABELS=${shellWord(labels.join(','))}.`,
    ],
    [
      (each) => hasFolder(each, payload),
      `No runner allows ${place}. On the machine that has it, run: bifrost root add ${shellWord(root)}`,
    ],
    [
      ({ backends }) => !backend || [{ backend }, ...fallback].some((choice) => backends.includes(choice.backend)),
      `No runner that could take the job has the backend ${backend}. ${allowing}`,
    ],
    [
      ({ backends }) => !runsCommands(payload) || backends.includes('shell'),
      'No runner allows verify or setup commands, so jobs that have them will wait. Start one with BIFROST_SHELL=1.',
    ],
  ];
}

/** Each need narrows the fleet, so that it takes one runner to meet them all. */
export function fleetWarnings(job: Wanted, fleet: Runner[]): string[] {
  const warnings: string[] = [];
  let able = fleet;
  for (const [isMet, warning] of needsOf(job)) {
    const left = able.filter(isMet);
    if (left.length > 0) able = left;
    else warnings.push(warning);
    if (fleet.length === 0) break;
  }
  return warnings;
}
