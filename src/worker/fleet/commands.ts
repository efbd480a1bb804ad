import type { Backend } from '../../protocol/backends.ts';
import type { Exchange } from '../../protocol/exchange.ts';
import { quoted } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { problem } from '../../protocol/problem.ts';
import type { Heartbeat, HeartbeatReply, Runner } from '../../protocol/runner.ts';
import { jsonBytes } from '../../protocol/text.ts';
import { afterCrash } from '../dispatch/aftermath.ts';
import { firstInQueues } from '../dispatch/store.ts';
import type { Turn } from '../engine/cycle.ts';
import { applyVerdict } from '../jobs/transitions.ts';
import { allowTrialNow, releaseHolds } from './holds.ts';
import { runnerRecord } from './record.ts';
import { isLockout, newRunner } from './rules.ts';
import type { RunnerRow } from './schema.ts';
import { deleteRunner } from './store.ts';

export const unknownRunner = (name: string) =>
  problem('not_found', `No runner is named ${quoted(name)}. See them with: bifrost runners`);

/** A new runner is known only once it has been changed. */
export const runnerOrNew = (turn: Turn, name: string): RunnerRow => turn.memory.runners.get(name) ?? newRunner(name);

function knownRunner(turn: Turn, name: string): RunnerRow {
  const runner = turn.memory.runners.get(name);
  if (!runner) throw unknownRunner(name);
  return runner;
}

const record = (turn: Turn, runner: RunnerRow): Runner => runnerRecord(runner, turn.memory.runningOn(runner.name).size);

function checkSize(profile: RunnerRow['profile']): void {
  if (jsonBytes(profile) <= LIMITS.profileBytes) return;
  throw problem(
    'too_large',
    `What a runner declares is limited to ${LIMITS.profileBytes} bytes. Give it fewer roots or labels.`,
  );
}

/** Every deadline of a runner's leases counts from its last heartbeat, so this renews them all. */
export function markAlive(turn: Turn, runner: RunnerRow, fields: Partial<RunnerRow> = {}): void {
  turn.changeRunner(runner, { online: true, lastHeartbeatAt: turn.now, ...fields });
}

export function heartbeat(turn: Turn, name: string, { backends, labels, slots, roots }: Heartbeat): HeartbeatReply {
  const runner = runnerOrNew(turn, name);
  const { profile } = runner;
  const declared = {
    ...profile,
    backends: backends ? (backends.length > 0 ? backends : undefined) : profile.backends,
    labels: labels ?? profile.labels,
    slots: slots ?? profile.slots,
    roots: roots?.map((path) => ({ name: path.split(/[\\/]/).findLast(Boolean) ?? path, path })) ?? profile.roots,
  };
  checkSize(declared);
  markAlive(turn, runner, { profile: declared });
  return { ok: true, ...record(turn, runner), heartbeatSeconds: turn.variables.BIFROST_HEARTBEAT_SECONDS };
}

/** Takes an exchange as its runner's heartbeat. */
export function checkIn(turn: Turn, { runner: name, spoolId, profile, leaving }: Exchange): RunnerRow {
  const runner = runnerOrNew(turn, name);
  checkSize(profile);
  if (runner.spoolId !== spoolId) takeOverName(turn, runner);
  if (runner.profile.credentialsStamp !== profile.credentialsStamp) {
    allowTrialNow(turn, runner, isLockout);
  }
  markAlive(turn, runner, { spoolId, profile, online: !leaving });
  return runner;
}

/** A runner with another spool knows nothing of the leases that the name holds, so they end. */
function takeOverName(turn: Turn, runner: RunnerRow): void {
  const jobs = [...turn.memory.runningOn(runner.name)];
  // A portable job's agent may be working until its lease runs out, even though its runner is silent.
  if (runner.spoolId !== null && (runner.online || jobs.some((job) => job.portable))) {
    throw problem(
      'name_taken',
      `Another runner is connected as "${runner.name}". Give this one its own BIFROST_RUNNER_NAME, or stop the other and wait for it to turn offline.`,
    );
  }
  for (const job of jobs) {
    applyVerdict(turn, job, afterCrash(job, `The runner ${runner.name} came back without its spool.`));
  }
}

export function release(turn: Turn, name: string, backend: Backend | undefined): Runner {
  const runner = knownRunner(turn, name);
  releaseHolds(turn, runner, (hold) => hold.backend === (backend ?? hold.backend));
  return record(turn, runner);
}

export function drain(turn: Turn, name: string, draining: boolean): Runner {
  const runner = knownRunner(turn, name);
  turn.changeRunner(runner, { draining });
  return record(turn, runner);
}

export async function forget(turn: Turn, name: string): Promise<Runner> {
  // Memory may still list a queue that has emptied, so D1 is asked.
  const queues = [...turn.memory.queues.values()].filter(({ needs }) => needs.boundTo === name).map(({ key }) => key);
  const waiting = await firstInQueues(turn.db, queues, 1);
  const runner = knownRunner(turn, name);
  const hasJobs = turn.memory.runningOn(name).size > 0 || waiting.length > 0;
  if (runner.online || hasJobs) {
    const first = runner.online
      ? 'It is online: stop it first.'
      : `It holds jobs: cancel them first (bifrost list --runner ${quoted(name)}).`;
    throw problem('not_eligible', `The runner "${name}" cannot be forgotten. ${first}`);
  }
  turn.memory.runners.delete(name);
  turn.topics.add('runners');
  turn.write(deleteRunner(turn.db, name));
  return record(turn, runner);
}
