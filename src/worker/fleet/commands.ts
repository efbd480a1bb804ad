import type { Backend } from '../../protocol/backends.ts';
import type { Exchange } from '../../protocol/exchange.ts';
import { quoted } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { problem } from '../../protocol/problem.ts';
import type { Heartbeat, HeartbeatReply, Runner } from '../../protocol/runner.ts';
import { jsonBytes } from '../../protocol/text.ts';
import { afterCrash } from '../dispatch/aftermath.ts';
import { firstInQueues } from '../dispatch/store.ts';
import type { Cycle } from '../engine/cycle.ts';
import { liveJobs } from '../jobs/live.ts';
import { applyVerdict } from '../jobs/transitions.ts';
import { topicsOf } from '../streams/topics.ts';
import { fleetOf } from './book.ts';
import { allowTrialNow, releaseHolds } from './holds.ts';
import { requireKnownBackends } from './known-backends.ts';
import { isNothingNew } from './quiet.ts';
import { isLockout, newRunner } from './rules.ts';
import type { RunnerRow } from './schema.ts';

export const unknownRunner = (name: string) =>
  problem('not_found', `No runner is named ${quoted(name)}. See them with: bifrost runners`);

/** A new runner is known only once it has been changed. */
export const runnerOrNew = (cycle: Cycle, name: string): RunnerRow => fleetOf(cycle).named(name) ?? newRunner(name);

function knownRunner(cycle: Cycle, name: string): RunnerRow {
  const runner = fleetOf(cycle).named(name);
  if (!runner) throw unknownRunner(name);
  return runner;
}

function checkSize(profile: RunnerRow['profile']): void {
  if (jsonBytes(profile) <= LIMITS.profileBytes) return;
  throw problem(
    'too_large',
    `What a runner declares is limited to ${LIMITS.profileBytes} bytes. Give it fewer roots or labels.`,
  );
}

/** Every deadline of a runner's leases counts from its last heartbeat, so this renews them all. */
export function markAlive(cycle: Cycle, runner: RunnerRow, fields: Partial<RunnerRow> = {}): void {
  fleetOf(cycle).change(runner, { online: true, lastHeartbeatAt: cycle.now, ...fields });
}

/** For runners that have lost a token. One that is connected with another stays online. */
export function markCutOff(cycle: Cycle, names: string[]): void {
  for (const runner of names.flatMap((name) => fleetOf(cycle).named(name) ?? [])) {
    if (!cycle.switchboard.isConnected(runner.name)) fleetOf(cycle).change(runner, { online: false });
  }
}

export function heartbeat(cycle: Cycle, name: string, { backends, labels, slots, roots }: Heartbeat): HeartbeatReply {
  const runner = runnerOrNew(cycle, name);
  const { profile } = runner;
  const declared = {
    ...profile,
    backends: backends ? (backends.length > 0 ? backends : undefined) : profile.backends,
    labels: labels ?? profile.labels,
    slots: slots ?? profile.slots,
    roots: roots?.map((path) => ({ name: path.split(/[\\/]/).findLast(Boolean) ?? path, path })) ?? profile.roots,
  };
  checkSize(declared);
  markAlive(cycle, runner, { profile: declared });
  return { ok: true, ...fleetOf(cycle).record(runner), heartbeatSeconds: cycle.variables.BIFROST_HEARTBEAT_SECONDS };
}

/** Takes an exchange as its runner's heartbeat. */
export function checkIn(cycle: Cycle, { runner: name, spoolId, profile, pings, leaving }: Exchange): RunnerRow {
  const runner = runnerOrNew(cycle, name);
  checkSize(profile);
  if (runner.spoolId !== spoolId) takeOverName(cycle, runner);
  if (runner.profile.credentialsStamp !== profile.credentialsStamp) {
    allowTrialNow(cycle, runner, isLockout);
  }
  // If D1 refuses what the runner has to report, that must not look like the runner's silence.
  cycle.switchboard.hear(name, cycle.now);
  const declared = { spoolId, profile, online: !leaving, isQuiet: pings === true && !leaving };
  if (isNothingNew(cycle, runner, declared)) fleetOf(cycle).heard.add(runner);
  else markAlive(cycle, runner, declared);
  return runner;
}

/** A runner with another spool knows nothing of the leases that the name holds, so they end. */
function takeOverName(cycle: Cycle, runner: RunnerRow): void {
  const jobs = [...liveJobs(cycle).runningOn(runner.name)];
  // A portable job's agent may be working until its lease runs out, even though its runner is silent.
  if (runner.spoolId !== null && (runner.online || jobs.some((job) => job.portable))) {
    throw problem(
      'name_taken',
      `Another runner is connected as "${runner.name}". Give this one its own BIFROST_RUNNER_NAME, or stop the other and wait for it to turn offline.`,
    );
  }
  for (const job of jobs) {
    applyVerdict(cycle, job, afterCrash(job, `The runner ${runner.name} came back without its spool.`));
  }
}

export function release(cycle: Cycle, name: string, backend: Backend | undefined): Runner {
  const runner = knownRunner(cycle, name);
  if (!runner.holds.some((hold) => hold.backend === backend)) requireKnownBackends(cycle, [['backend', backend]]);
  releaseHolds(cycle, runner, (hold) => hold.backend === (backend ?? hold.backend));
  return fleetOf(cycle).record(runner);
}

export function drain(cycle: Cycle, name: string, draining: boolean): Runner {
  const runner = knownRunner(cycle, name);
  fleetOf(cycle).change(runner, { draining });
  return fleetOf(cycle).record(runner);
}

export async function forget(cycle: Cycle, name: string): Promise<Runner> {
  // Memory may still list a queue that has emptied, so D1 is asked.
  const queues = [...liveJobs(cycle).waiting.queues.values()]
    .filter(({ needs }) => needs.boundTo === name)
    .map(({ key }) => key);
  const waiting = await firstInQueues(cycle.db, queues, 1);
  const runner = knownRunner(cycle, name);
  const hasJobs = liveJobs(cycle).runningOn(name).size > 0 || waiting.length > 0;
  if (runner.online || hasJobs) {
    const first = runner.online
      ? 'It is online: stop it first.'
      : `It holds jobs: cancel them first (bifrost list --runner ${quoted(name)}).`;
    throw problem('not_eligible', `The runner "${name}" cannot be forgotten. ${first}`);
  }
  fleetOf(cycle).remove(runner);
  topicsOf(cycle).add('runners');
  return fleetOf(cycle).record(runner);
}
