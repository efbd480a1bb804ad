// A quiet runner's heartbeats are its socket's pings. The runtime answers those without waking the coordinator, so they
// cost no request and no row. The coordinator looks at them only when a deadline has come.
import type { PlaneVariables } from '../../protocol/plane-settings.ts';
import type { Cycle } from '../engine/cycle.ts';
import { afterEachCommit, type Duty } from '../engine/duty.ts';
import type { Loop } from '../engine/loop.ts';
import type { Memory } from '../engine/memory.ts';
import type { CoordinatorStub } from '../engine/stub.ts';
import type { Peer } from '../engine/switchboard.ts';
import { answer } from '../failure.ts';
import { liveJobs } from '../jobs/live.ts';
import { fleetOf } from './book.ts';
import { graceMs } from './rules.ts';
import type { RunnerRow } from './schema.ts';

const QUIET_HEARTBEATS = 60;

export const quietSeconds = (variables: PlaneVariables): number =>
  QUIET_HEARTBEATS * variables.BIFROST_HEARTBEAT_SECONDS;

/** Whether an exchange says no more than the runner's row, whose heartbeat is recent enough to stand. */
export function isNothingNew(cycle: Cycle, runner: RunnerRow, declared: Partial<RunnerRow>): boolean {
  const isRecent = cycle.now - runner.lastHeartbeatAt < quietSeconds(cycle.variables) * 500;
  const isSame = ([field, value]: [string, unknown]) =>
    JSON.stringify(value) === JSON.stringify(runner[field as keyof RunnerRow]);
  return declared.isQuiet === true && isRecent && Object.entries(declared).every(isSame);
}

/** The runner takes a reply to renew a portable job's lease, so that heartbeat must outlast the socket. */
export const storeRenewals: Duty = {
  name: 'renew the leases of portable jobs',
  phase: 'news',
  perform(cycle) {
    const fleet = fleetOf(cycle);
    for (const runner of fleet.heard) {
      const isRenewed = fleet.exchanging.has(runner.name) && holdsPortable(cycle, runner);
      if (isRenewed) fleet.change(runner, { lastHeartbeatAt: cycle.now });
    }
    return false;
  },
};

const holdsPortable = (cycle: Cycle, { name }: RunnerRow): boolean =>
  [...liveJobs(cycle).runningOn(name)].some(({ portable }) => portable);

export function hearQuietRunners(cycle: Cycle): void {
  const { switchboard, now, variables } = cycle;
  const fleet = fleetOf(cycle);
  switchboard.listen();
  switchboard.remindUnanswered(now - variables.BIFROST_HEARTBEAT_SECONDS * 1000);
  for (const runner of fleet.all.filter(({ isQuiet }) => isQuiet)) {
    if (switchboard.isConnected(runner.name)) fleet.heard.add(runner);
    // Its pings went with its socket, as at a deploy, so how long it has been silent is not known.
    else fleet.change(runner, { isQuiet: false, graceUntil: now + graceMs(variables) });
  }
}

/** If this fails, the socket counts as one that was lost at a deploy. */
export async function storeLastPing(peer: Peer, loop: Loop): Promise<void> {
  if (peer.kind !== 'runner') return;
  await answer(
    loop.run((cycle) => {
      const runner = fleetOf(cycle).named(peer.runner);
      const isCutOff = runner?.isQuiet && !cycle.switchboard.isConnected(runner.name);
      if (isCutOff) fleetOf(cycle).change(runner, { isQuiet: false });
    }),
  );
}

/** Rows from D1, with the heartbeats that only the coordinator knows of, if it can be reached. */
export async function withLastPings(coordinator: CoordinatorStub, runners: RunnerRow[]): Promise<RunnerRow[]> {
  const heard = runners.some(({ isQuiet }) => isQuiet) ? await coordinator.listen().catch(() => undefined) : undefined;
  return runners.map((runner) => ({
    ...runner,
    lastHeartbeatAt: Math.max(runner.lastHeartbeatAt, heard?.get(runner.name) ?? 0),
  }));
}

/** When a waiting job or a schedule next falls due. */
export function nextWorkAt(cycle: Cycle): number | null {
  const at = Math.min(...cycle.loop.duties.flatMap(({ timer }) => (timer?.startsWork ? timer.dueAt(cycle) : [])));
  return at < Infinity ? at : null;
}

const lastForecasts = new WeakMap<Memory, number | null>();

export const tellForecast = afterEachCommit('tell quiet runners when work is due', (cycle) => {
  const forecast = { type: 'forecast', now: cycle.now, nextWorkAt: nextWorkAt(cycle) } as const;
  if (lastForecasts.get(cycle.memory) === forecast.nextWorkAt) return;
  lastForecasts.set(cycle.memory, forecast.nextWorkAt);
  for (const { name, isQuiet } of fleetOf(cycle).all) if (isQuiet) cycle.switchboard.forecast(name, forecast);
});
