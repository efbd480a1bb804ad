import type { PlaneVariables } from '../../protocol/plane-settings.ts';
import { Problem } from '../../protocol/problem.ts';
import { type Database, openDatabase } from '../db/database.ts';
import { type Env, variablesOf } from '../env.ts';
import { isRefusedByDatabase } from '../failure.ts';
import { randomHex } from '../secrets.ts';
import type { Alarm } from './alarm.ts';
import { Cycle } from './cycle.ts';
import { type Blamed, DutyFailed, nextDeadline, performDuties } from './duties.ts';
import type { Duty } from './duty.ts';
import type { Feature } from './feature.ts';
import { type LiveState, liveState, Memory } from './memory.ts';
import { claimDatabase, requireClaim } from './store.ts';
import type { Switchboard } from './switchboard.ts';

const GROUP_COMMANDS = 256;
const GROUP_BYTES = 4_000_000;
/** After a failed cycle. It doubles, so that a long outage of D1 does not use up the day's requests. */
const RETRY_MS = { first: 1000, most: 60_000 };

interface Waiting {
  command: (cycle: Cycle) => unknown;
  bytes: number;
  by: string | null;
  resolve: (value: unknown) => void;
  reject: (error: unknown) => void;
}

/** One person's commands run side by side, and then the next one's, so that `cycle.by` is true across their awaits. */
async function runCommands(cycle: Cycle, group: Waiting[]): Promise<Map<Waiting, PromiseSettledResult<unknown>>> {
  const results = new Map<Waiting, PromiseSettledResult<unknown>>();
  for (const [by, theirs] of Map.groupBy(group, (waiting) => waiting.by)) {
    cycle.by = by;
    const settled = await Promise.allSettled(theirs.map(async ({ command }) => command(cycle)));
    for (const [place, result] of settled.entries()) results.set(theirs[place] as Waiting, result);
  }
  cycle.by = null;
  return results;
}

const liveClaim = liveState(
  (db) => [claimDatabase(db, randomHex(8))],
  ([[row]]) => ({ holder: row?.holder ?? '', faults: row?.faults ?? [] }),
);

/** Runs one cycle at a time. Commands that arrive during a commit all go into the next cycle, and share its commit. */
export class Loop {
  readonly db: Database;
  readonly duties: Duty[];
  /** As of the last commit. */
  databaseBytes: number | undefined;
  readonly #live: LiveState[];
  readonly #waiting: Waiting[] = [];
  readonly #interludes: (() => Promise<void>)[] = [];
  #memory: Memory | undefined;
  #variables: PlaneVariables | undefined;
  #isRunning = false;
  #isWanted = false;
  #failuresInARow = 0;

  constructor(
    readonly env: Env,
    readonly features: readonly Feature[],
    readonly switchboard: Switchboard,
    private readonly alarm: Alarm,
  ) {
    this.db = openDatabase(env.DB);
    this.duties = features.flatMap(({ duties = [] }) => duties);
    this.#live = [
      liveClaim,
      ...features.flatMap(({ live = [] }) => live),
      ...this.duties.flatMap(({ timer }) => timer ?? []),
    ];
  }

  get variables(): PlaneVariables {
    this.#variables ??= variablesOf(this.env);
    return this.#variables;
  }

  /** Resolves once the command's changes are in D1. `bytes` is about how much it will write. */
  run<Value>(command: (cycle: Cycle) => Value | Promise<Value>, bytes = 0, by: string | null = null): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ command, bytes, by, resolve: resolve as Waiting['resolve'], reject });
      this.wake();
    });
  }

  betweenCycles<Value>(work: () => Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.#interludes.push(() => work().then(resolve, reject));
      this.wake();
    });
  }

  /** For a look that decides nothing: it may show a change that is not yet committed. */
  async uncommittedMemory(): Promise<Memory> {
    return this.#memory ?? this.run((cycle) => cycle.memory);
  }

  /** Makes sure that another cycle begins. */
  wake(): void {
    this.#isWanted = true;
    if (!this.#isRunning) void this.#runUntilIdle();
  }

  async #runUntilIdle(): Promise<void> {
    this.#isRunning = true;
    while (this.#isWanted || this.#waiting.length > 0 || this.#interludes.length > 0) {
      for (const interlude of this.#interludes.splice(0)) {
        await interlude();
        this.#memory = undefined;
      }
      // Requests that have reached the machine by now join this cycle, instead of each paying for a commit.
      await scheduler.wait(0);
      this.#isWanted = false;
      const group = this.#nextGroup();
      try {
        await this.#serve(group);
        this.#failuresInARow = 0;
      } catch (error) {
        // The commit may or may not have happened, so only D1 knows the state now.
        this.#memory = undefined;
        this.switchboard.remindAll();
        for (const { reject } of group) reject(error);
        await this.alarm.ringBy(Date.now() + Math.min(RETRY_MS.first * 2 ** this.#failuresInARow++, RETRY_MS.most));
      }
    }
    this.#isRunning = false;
  }

  #nextGroup(): Waiting[] {
    let bytes = 0;
    const end = this.#waiting.findIndex((waiting, place) => {
      bytes += waiting.bytes;
      return place === GROUP_COMMANDS || (place > 0 && bytes > GROUP_BYTES);
    });
    return this.#waiting.splice(0, end === -1 ? this.#waiting.length : end);
  }

  async #readMemory(): Promise<Memory> {
    // An instance that has been replaced stops here, and does not claim D1 back.
    await this.alarm.read();
    return Memory.read(this.db, this.#live);
  }

  /** Whatever breaks, as opposed to refusing, may have left half a change. The rest then begin again without it. */
  async #serve(group: Waiting[], blamed: Blamed = new Map(), mayGuess = true): Promise<void> {
    this.#memory ??= await this.#readMemory();
    const cycle = new Cycle(this, this.#memory, mayGuess);
    const halt = this.features.map(({ halt }) => halt?.(cycle.memory)).find(Boolean);
    if (halt) {
      for (const { reject } of group) reject(halt);
      return;
    }
    const results = await runCommands(cycle, group);
    const unbroken = group.filter((waiting) => {
      const result = results.get(waiting);
      if (result?.status !== 'rejected' || result.reason instanceof Problem) return true;
      waiting.reject(result.reason);
      return false;
    });
    if (unbroken.length < group.length) return this.#serveAfresh(unbroken, blamed);
    try {
      await this.#finish(cycle, blamed);
    } catch (error) {
      if (error instanceof DutyFailed) return this.#serveAfresh(group, new Map([...blamed, ...error.blamed]));
      if (cycle.hasGuessed && isRefusedByDatabase(error)) return this.#serveAfresh(group, blamed);
      throw error;
    }
    for (const [{ resolve, reject }, result] of results) {
      if (result.status === 'fulfilled') resolve(result.value);
      else reject(result.reason);
    }
  }

  #serveAfresh(group: Waiting[], blamed: Blamed): Promise<void> {
    this.#memory = undefined;
    return this.#serve(group, blamed, false);
  }

  async #finish(cycle: Cycle, blamed: Blamed): Promise<void> {
    const claim = cycle.memory.of(liveClaim);
    const { worked, faults } = await performDuties(cycle, this.duties, claim.faults, blamed);
    await cycle.commit(requireClaim(this.db, claim.holder)).catch((error) => {
      // Fresh memory mends a first refusal. If D1 refuses again, or a duty is on trial, a duty may be the cause.
      const suspects = [...worked].filter(
        ({ name }) => this.#failuresInARow > 0 || claim.faults.some(({ duty }) => duty === name),
      );
      const isDutysFault = suspects.length > 0 && !cycle.hasGuessed && isRefusedByDatabase(error);
      throw isDutysFault ? new DutyFailed(new Map(suspects.map((duty) => [duty, error]))) : error;
    });
    claim.faults = faults;
    await this.alarm.ringBy(nextDeadline(cycle, this.duties, faults));
  }
}
