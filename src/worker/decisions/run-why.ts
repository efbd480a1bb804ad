// Which runners can take a run, and what a run is waiting for.
import { quoted } from '../../protocol/fields.ts';
import { isInside } from '../../protocol/folders.ts';
import type { Why } from '../../protocol/job.ts';
import { shellWord, shortId } from '../../protocol/text.ts';
import { iso } from '../records.ts';
import type { JobRow } from '../store/schema/jobs.ts';
import type { RunnerRow } from '../store/schema/runners.ts';
import type { RunRow, StepRow } from '../store/schema/runs.ts';
import { hasBackend } from './needs.ts';
import { type Situation, startAgain, why } from './why.ts';

interface Requirement {
  code: string;
  isMet(runner: RunnerRow, run: RunRow): boolean;
  /** The summary and the fix, given the runner that came nearest. */
  words(runner: RunnerRow, run: RunRow): [string, string];
}

const allows = ({ profile: { roots = [] } }: RunnerRow, wanted: string) =>
  roots.some(({ path, alias }) => isInside(wanted, path) || (alias !== undefined && isInside(wanted, alias)));

const addRoot = (folder: string) => `On the machine that has it, run: bifrost root add ${shellWord(folder)}`;

/** In the order that narrows the fleet down. */
const REQUIREMENTS: Requirement[] = [
  {
    code: 'no_capability',
    isMet: ({ profile }) => profile.capabilities?.includes('runs') ?? false,
    words: ({ name }) => [`${name} does not support runs.`, 'Upgrade Bifrost on the runner, and start it again.'],
  },
  {
    code: 'no_root',
    isMet: (runner, { entry }) => allows(runner, entry),
    words: (_, { entry }) => [
      `No runner has its entry, ${entry}, inside a root.`,
      addRoot(entry.replace(/[\\/][^\\/]*$/, '')),
    ],
  },
  {
    code: 'no_root',
    isMet: (runner, { folder }) => allows(runner, folder),
    words: ({ name }, { folder }) => [`${name} does not allow its folder, ${folder}.`, addRoot(folder)],
  },
  {
    code: 'no_shell',
    isMet: (runner) => hasBackend(runner, 'shell'),
    words: ({ name }) => [
      `A process file is code, which ${name} does not allow.`,
      'Start the runner with BIFROST_SHELL=1.',
    ],
  },
  {
    code: 'runner_offline',
    isMet: ({ online }) => online,
    words: (runner) => [
      `Its runner, ${runner.name}, is offline (last heartbeat ${iso(runner.lastHeartbeatAt)}). The run goes on when that returns.`,
      startAgain(runner),
    ],
  },
  {
    code: 'runner_unavailable',
    isMet: ({ profile }) => !profile.unavailable,
    words: ({ name, profile }) => [`${name} takes no work just now.`, profile.unavailable ?? ''],
  },
  {
    code: 'draining',
    isMet: ({ draining }, { iteration }) => !draining || iteration > 0,
    words: ({ name }) => [
      `${name} is draining, so it takes no new runs.`,
      `Run: bifrost runners undrain ${shellWord(name)}`,
    ],
  },
];

const isFor = (run: RunRow, { name }: RunnerRow) =>
  (run.runnerName ?? name) === name && !run.lease.declinedBy.includes(name);

export const canTake = (runner: RunnerRow, run: RunRow): boolean =>
  isFor(run, runner) && REQUIREMENTS.every(({ isMet }) => isMet(runner, run));

function whyNoRunner(run: RunRow, runners: readonly RunnerRow[]): Why | undefined {
  let candidates = runners.filter((runner) => isFor(run, runner));
  for (const { code, isMet, words } of REQUIREMENTS) {
    const [nearest] = candidates;
    if (!nearest) {
      const summary = run.runnerName ? `Its runner, ${run.runnerName}, is not known.` : 'No runner has connected yet.';
      return { code: 'no_runner', summary, fix: 'Start it: bifrost runner (or bifrost up)', runner: run.runnerName };
    }
    candidates = candidates.filter((runner) => isMet(runner, run));
    if (candidates.length > 0) continue;
    const [summary, fix] = words(nearest, run);
    return { code, summary, fix, runner: nearest.name };
  }
  return undefined;
}

/** What a job may be waiting for without needing a person. */
const PASSING = [
  'running',
  'starting',
  'scheduled',
  'runner_busy',
  'folder_busy',
  'rate_limited',
  'cooldown',
  'reserve',
];

type Words = [code: string, summary: string, fix: string | null];

function whyStep(step: StepRow, job: JobRow | undefined, situation: Situation): Words {
  const post = `bifrost task:post ${shortId(step.runId)} ${step.id} --status`;
  const key = quoted(step.key);
  if (step.kind === 'breakpoint') {
    return [
      'breakpoint',
      `It waits for approval of ${key}: ${step.title}`,
      `To approve: ${post} ok\nTo reject: ${post} error`,
    ];
  }
  if (!job)
    return ['sleep', `It sleeps at ${key} until ${iso(step.wakeAt ?? situation.now)}.`, `To go on now: ${post} ok`];
  const { code, summary, fix } = why(job, situation);
  return [
    PASSING.includes(code) ? 'task' : 'task_stuck',
    `It waits for the task ${key}, job ${shortId(job.id)}. ${summary}`,
    [fix, `To give the task up: ${post} error`].filter(Boolean).join('\n'),
  ];
}

function whyLive(run: RunRow, pending: StepRow[], jobs: JobRow[], situation: Situation): Words {
  const reasons = pending.map((step) =>
    whyStep(
      step,
      jobs.find(({ id }) => id === step.jobId),
      situation,
    ),
  );
  const reason = reasons.find(([code]) => code === 'breakpoint' || code === 'task_stuck') ?? reasons[0];
  if (reason) {
    const [code, summary, fix] = reason;
    return [code, run.pendingSteps > 1 ? `${summary}\nIt has ${run.pendingSteps} steps pending.` : summary, fix];
  }
  if (run.state === 'waiting' || !run.lease.holder) return ['starting', 'Its process is about to be loaded.', null];
  const summary = `Its process is in its own code or a hook on ${run.runnerName}, since ${iso(run.updatedAt)}.`;
  return ['running', summary, `If it never gets further: bifrost run:cancel ${shortId(run.id)}`];
}

/** `jobs` are those of the `pending` steps. */
export function whyRun(run: RunRow, pending: StepRow[], jobs: JobRow[], situation: Situation): Why {
  const because = (...[code, summary, fix]: Words): Why => ({ code, summary, fix, runner: run.runnerName });
  const iterate = `bifrost run:iterate ${shortId(run.id)}`;
  if (run.state === 'completed') return because('completed', 'It is completed.', null);
  if (run.state === 'cancelled') return because('cancelled', 'It was cancelled.', null);
  if (run.state === 'failed') return because('failed', `It failed: ${run.error}`, `To go on from there: ${iterate}`);
  if (run.paused) {
    const summary = `It is paused: ${run.entry}, or a file that it imports, has changed since the run began.`;
    return because('process_changed', summary, `To go on with the new code: ${iterate}`);
  }
  return whyNoRunner(run, situation.runners) ?? because(...whyLive(run, pending, jobs, situation));
}
