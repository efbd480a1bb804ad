// What happens to a silent runner, and to the jobs that it holds.
import { afterCrash, carryOnAdvice } from '../dispatch/aftermath.ts';
import { clearQueues } from '../dispatch/queues.ts';
import type { Turn } from '../engine/cycle.ts';
import type { JobRow } from '../jobs/schema.ts';
import { applyVerdict, fail, queueOf, updateLock } from '../jobs/transitions.ts';
import { iso } from '../time.ts';
import { type Consequence, graceMs, showsOutage, silenceDeadline } from './rules.ts';
import type { RunnerRow } from './schema.ts';

interface Deadline {
  runner: RunnerRow;
  consequence: Consequence;
  at: number;
}

const consequenceFor = ({ portable }: { portable?: boolean }): Consequence => (portable ? 'movePortable' : 'failBound');

/** Only those that would change something: a runner that is offline and holds nothing has none. */
function deadlines({ memory, variables }: Turn): Deadline[] {
  const waitingFor = Map.groupBy(memory.queues.values(), ({ needs }) => needs.boundTo);
  return memory.allRunners.flatMap((runner) => {
    const held = [...memory.runningOn(runner.name), ...(waitingFor.get(runner.name) ?? []).map(({ needs }) => needs)];
    const consequences = new Set(held.map(consequenceFor));
    if (runner.online) consequences.add('offline');
    return [...consequences].map((consequence) => ({
      runner,
      consequence,
      at: silenceDeadline(runner, consequence, variables),
    }));
  });
}

export const nextSilenceDeadline = (turn: Turn): number => Math.min(...deadlines(turn).map(({ at }) => at));

export async function noticeSilence(turn: Turn): Promise<void> {
  const { memory, now, variables } = turn;
  const all = deadlines(turn);
  const due = all.filter(({ at }) => at <= now);
  if (due.some(({ runner, at }) => showsOutage(runner, at, now, variables))) {
    const graceUntil = now + graceMs(variables);
    for (const { runner, at } of all) if (at < graceUntil) turn.changeRunner(runner, { graceUntil });
    return;
  }

  for (const { runner, consequence } of due) {
    if (consequence === 'offline') turn.changeRunner(runner, { online: false });
    for (const job of [...memory.runningOn(runner.name)]) {
      if (consequenceFor(job) === consequence) takeAway(turn, job, runner);
    }
  }
  await clearQueues(
    turn,
    (needs) => {
      if (needs.boundTo === undefined) return undefined;
      if (!memory.runners.has(needs.boundTo)) return 'forgotten' as const;
      return due.find(
        ({ runner, consequence }) => runner.name === needs.boundTo && consequence === consequenceFor(needs),
      )?.runner;
    },
    (job, runner) => takeAway(turn, job, runner),
  );
}

function takeAway(turn: Turn, job: JobRow, runner: RunnerRow | 'forgotten'): void {
  const state = runner === 'forgotten' ? 'has been forgotten' : `has been silent since ${iso(runner.lastHeartbeatAt)}`;
  const reason = `Its runner, ${job.boundTo}, ${state}.`;
  if (!job.portable) {
    fail(
      turn,
      job,
      'runner_lost',
      `${reason} The job's work is on that machine, so start the runner there. ${carryOnAdvice(job)}`,
    );
  } else if (job.status === 'running') {
    applyVerdict(turn, job, afterCrash(job, reason), { boundTo: null });
  } else {
    turn.change(job, { boundTo: null });
    turn.change(job, { queue: queueOf(job) });
    updateLock(turn, job);
    turn.appendEvent(job, 'queued', `${reason} Any runner may now take it.`);
  }
}
