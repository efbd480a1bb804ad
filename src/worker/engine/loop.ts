import type { PlaneVariables } from '../../protocol/plane-settings.ts';
import { Problem } from '../../protocol/problem.ts';
import { importUnderWay } from '../archive/commands.ts';
import { type Database, openDatabase } from '../db/database.ts';
import { type Env, variablesOf } from '../env.ts';
import type { Alarm } from './alarm.ts';
import { Turn } from './cycle.ts';
import { nextDeadline, performDuties } from './duties.ts';
import { Memory } from './memory.ts';
import { readSnapshot } from './snapshot.ts';
import type { Switchboard } from './switchboard.ts';

const GROUP_COMMANDS = 256;
const GROUP_BYTES = 4_000_000;
/** After a failed turn. It doubles, so that a long outage of D1 does not use up the day's requests. */
const RETRY_MS = { first: 1000, most: 60_000 };

interface Waiting {
  command: (turn: Turn) => unknown;
  bytes: number;
  resolve: (value: unknown) => void;
  reject: (error: unknown) => void;
}

/** Runs one turn at a time. Commands that arrive during a commit all go into the next turn, and share its commit. */
export class TurnLoop {
  readonly #db: Database;
  readonly #waiting: Waiting[] = [];
  readonly #interludes: (() => Promise<void>)[] = [];
  #memory: Memory | undefined;
  #isTurning = false;
  #retryMs = RETRY_MS.first;
  #variables: PlaneVariables | undefined;

  constructor(
    private readonly env: Env,
    private readonly switchboard: Switchboard,
    private readonly alarm: Alarm,
  ) {
    this.#db = openDatabase(env.DB);
  }

  /** Resolves once the command's changes are in D1. `bytes` is about how much it will write. */
  run<Value>(command: (turn: Turn) => Value | Promise<Value>, bytes = 0): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ command, bytes, resolve: resolve as Waiting['resolve'], reject });
      if (!this.#isTurning) void this.#turnUntilIdle();
    });
  }

  /** Runs between two turns, for work on D1 itself. Memory is read again after it. */
  alone<Value>(work: (db: Database) => Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.#interludes.push(() => work(this.#db).then(resolve, reject));
      if (!this.#isTurning) void this.#turnUntilIdle();
    });
  }

  /** For a look that decides nothing: it may show a change that is not yet committed. */
  async glance(): Promise<Memory> {
    return this.#memory ?? this.run((turn) => turn.memory);
  }

  async #turnUntilIdle(): Promise<void> {
    this.#isTurning = true;
    let unfinished = false;
    while (unfinished || this.#waiting.length > 0 || this.#interludes.length > 0) {
      for (const interlude of this.#interludes.splice(0)) {
        await interlude();
        this.#memory = undefined;
      }
      // Requests that have reached the machine by now join this turn, instead of each paying for a commit.
      await scheduler.wait(0);
      const group = this.#nextGroup();
      try {
        unfinished = await this.#takeTurn(group);
        this.#retryMs = RETRY_MS.first;
      } catch (error) {
        // The commit may or may not have happened, so only D1 knows the state now.
        this.#memory = undefined;
        unfinished = false;
        for (const { reject } of group) reject(error);
        await this.alarm.ringBy(Date.now() + this.#retryMs);
        this.#retryMs = Math.min(2 * this.#retryMs, RETRY_MS.most);
      }
    }
    this.#isTurning = false;
  }

  #nextGroup(): Waiting[] {
    let bytes = 0;
    const end = this.#waiting.findIndex((waiting, place) => {
      bytes += waiting.bytes;
      return place === GROUP_COMMANDS || (place > 0 && bytes > GROUP_BYTES);
    });
    return this.#waiting.splice(0, end === -1 ? this.#waiting.length : end);
  }

  async #takeTurn(group: Waiting[]): Promise<boolean> {
    this.#memory ??= new Memory(await readSnapshot(this.#db));
    if (this.#memory.isImporting) {
      for (const { reject } of group) reject(importUnderWay());
      return false;
    }
    this.#variables ??= variablesOf(this.env);
    const turn = new Turn(this.#db, this.#memory, this.#variables, this.switchboard, Date.now(), (command) =>
      this.run(command),
    );
    const results = await Promise.allSettled(group.map(async ({ command }) => command(turn)));

    // A command that broke, as opposed to refusing, may have left half a change. The others start again without it.
    const broke = (result?: PromiseSettledResult<unknown>): result is PromiseRejectedResult =>
      result?.status === 'rejected' && !(result.reason instanceof Problem);
    if (results.some(broke)) {
      this.#memory = undefined;
      this.#waiting.unshift(...group.filter((_, place) => !broke(results[place])));
      for (const [place, result] of results.entries()) if (broke(result)) group[place]?.reject(result.reason);
      return false;
    }

    await performDuties(turn);
    await turn.commit();
    await this.alarm.ringBy(nextDeadline(turn));
    for (const [place, result] of results.entries()) {
      if (result.status === 'fulfilled') group[place]?.resolve(result.value);
      else group[place]?.reject(result.reason);
    }
    return turn.unfinished;
  }
}
