// What happens to a silent runner, and to the jobs that it holds.
import { afterCrash, carryOnAdvice, PARKED } from '../dispatch/aftermath.ts';
import { clearQueues } from '../dispatch/queues.ts';
import type { Cycle } from '../engine/cycle.ts';
import type { Duty } from '../engine/duty.ts';
import { jobsOf } from '../jobs/book.ts';
import { liveJobs } from '../jobs/live.ts';
import type { JobRow } from '../jobs/schema.ts';
import { applyVerdict, fail, queueOf, updateLock } from '../jobs/transitions.ts';
import { iso } from '../time.ts';
import { fleetOf } from './book.ts';
import { hearQuietRunners } from './quiet.ts';
import { type Consequence, graceMs, showsOutage, silenceDeadline } from './rules.ts';
import type { RunnerRow } from './schema.ts';

interface Deadline {
  runner: RunnerRow;
  consequence: Consequence;
  at: number;
}

const consequenceFor = ({ portable }: { portable?: boolean }): Consequence => (portable ? 'movePortable' : 'failBound');

/** Only those that would change something: a runner that is offline and holds nothing has none. */
function deadlines(cycle: Cycle): Deadline[] {
  const { variables } = cycle;
  const waitingFor = Map.groupBy(liveJobs(cycle).waiting.queues.values(), ({ needs }) => needs.boundTo);
  const fleet = fleetOf(cycle);
  return fleet.all.flatMap((runner) => {
    const held = [
      ...liveJobs(cycle).runningOn(runner.name),
      ...(waitingFor.get(runner.name) ?? []).map(({ needs }) => needs),
    ];
    const consequences = new Set(held.map(consequenceFor));
    if (runner.online) consequences.add('offline');
    return [...consequences].map((consequence) => ({
      runner,
      consequence,
      at: silenceDeadline(runner, consequence, variables, fleet.heardAt(runner)),
    }));
  });
}

async function noticeSilence(cycle: Cycle): Promise<boolean> {
  const { now, variables } = cycle;
  let all = deadlines(cycle);
  if (all.some(({ runner, at }) => runner.isQuiet && at <= now)) {
    hearQuietRunners(cycle);
    all = deadlines(cycle);
  }
  const due = all.filter(({ at }) => at <= now);
  if (due.some(({ runner, at }) => showsOutage(runner, at, now, variables))) {
    const graceUntil = now + graceMs(variables);
    for (const { runner, at } of all) if (at < graceUntil) fleetOf(cycle).change(runner, { graceUntil });
    return true;
  }

  for (const { runner, consequence } of due) {
    if (consequence === 'offline') markOffline(cycle, runner);
    for (const job of [...liveJobs(cycle).runningOn(runner.name)]) {
      if (consequenceFor(job) === consequence) takeAway(cycle, job, runner);
    }
  }
  const hasCleared = await clearQueues(
    cycle,
    (needs) => {
      if (needs.boundTo === undefined) return undefined;
      if (!fleetOf(cycle).named(needs.boundTo)) return 'forgotten' as const;
      return due.find(
        ({ runner, consequence }) => runner.name === needs.boundTo && consequence === consequenceFor(needs),
      )?.runner;
    },
    (job, runner) => takeAway(cycle, job, runner),
  );
  return hasCleared || due.length > 0;
}

function markOffline(cycle: Cycle, runner: RunnerRow): void {
  // Were its socket left open, a runner that woke up would ping on, and nobody would notice.
  if (runner.isQuiet) cycle.afterCommit(() => cycle.switchboard.hangUpOnRunner(runner.name, 'No heartbeat came'));
  fleetOf(cycle).change(runner, { online: false });
}

export const watchRunners: Duty = {
  name: 'notice silent runners',
  phase: 'time',
  perform: noticeSilence,
  nextAt: (cycle) => Math.min(...deadlines(cycle).map(({ at }) => at)),
};

function takeAway(cycle: Cycle, job: JobRow, runner: RunnerRow | 'forgotten'): void {
  const state = runner === 'forgotten' ? 'has been forgotten' : `has been silent since ${iso(runner.lastHeartbeatAt)}`;
  const reason = `Its runner, ${job.boundTo}, ${state}.`;
  if (job.question) applyVerdict(cycle, job, PARKED);
  else if (!job.portable) {
    fail(
      cycle,
      job,
      'runner_lost',
      `${reason} The job's work is on that machine, so start the runner there. ${carryOnAdvice(job)}`,
    );
  } else if (job.status === 'running') {
    applyVerdict(cycle, job, afterCrash(job, reason), { boundTo: null });
  } else {
    jobsOf(cycle).change(job, { boundTo: null });
    jobsOf(cycle).change(job, { queue: queueOf(job) });
    updateLock(cycle, job);
    jobsOf(cycle).appendEvent(job, 'queued', `${reason} Any runner may now take it.`);
  }
}
