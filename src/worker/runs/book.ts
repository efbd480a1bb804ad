import { isLive } from '../../protocol/runs/api.ts';
import type { RunStatement } from '../../protocol/runs/exchange.ts';
import type { Happening } from '../../protocol/runs/journal.ts';
import { byteLength, shortId } from '../../protocol/text.ts';
import type { Write } from '../db/database.ts';
import { type Cycle, type Part, perCycle } from '../engine/cycle.ts';
import { liveState } from '../engine/memory.ts';
import { jobsOf } from '../jobs/book.ts';
import type { JobRow } from '../jobs/schema.ts';
import { topicsOf } from '../streams/topics.ts';
import { hashOf, strayEvent } from './journal.ts';
import type { ProcessLease, RunEventRow, RunRow, StepRow } from './schema.ts';
import { applyEvent } from './state.ts';
import { failRun } from './steps.ts';
import {
  appendRunEvents,
  awakeRunRows,
  deleteSteps,
  findStoredRun,
  pendingSteps,
  runsWithIds,
  type StoredRun,
  saveRuns,
  saveSteps,
  stepTimer,
} from './store.ts';

/** The runs that a runner holds or should hear of. They are read when the step timer first fires. */
export const awakeRuns = liveState(
  () => [],
  () => ({ byId: new Map<string, RunRow>(), isComplete: false }),
);

/** What one cycle reads and changes of runs. As with jobs, its commands share one object a run and one a step. */
export class RunBook implements Part {
  readonly steps = new Map<string, StepRow>();
  /** The events that this cycle has appended. */
  readonly news = new Map<RunRow, RunEventRow[]>();
  /** Of the runners that get a reply from this cycle. */
  readonly statements = new Map<string, RunStatement>();
  /** Every run that this cycle has changed. */
  readonly changed = new Set<RunRow>();
  readonly #runs = new Map<string, RunRow>();
  readonly #awake;
  readonly #rebuilt: string[] = [];
  readonly #unsavedSteps = new Set<StepRow>();

  constructor(readonly cycle: Cycle) {
    this.#awake = cycle.memory.of(awakeRuns);
  }

  get awake(): RunRow[] {
    return [...this.#awake.byId.values()];
  }

  async readAwake(): Promise<void> {
    if (this.#awake.isComplete) return;
    for (const run of (await awakeRunRows(this.cycle.db)).map(this.#admit)) this.#file(run);
    this.#awake.isComplete = true;
  }

  known(id: string): RunRow | undefined {
    return this.#runs.get(id) ?? this.#awake.byId.get(id);
  }

  adopt = (row: RunRow): RunRow => {
    const run = this.known(row.id) ?? row;
    this.#runs.set(run.id, run);
    return run;
  };

  adoptStep = (row: StepRow): StepRow => {
    const step = this.steps.get(row.id) ?? row;
    this.steps.set(step.id, step);
    return step;
  };

  async find(idOrPrefix: string): Promise<RunRow> {
    const run = this.known(idOrPrefix);
    return run ? this.adopt(run) : this.#admit(await findStoredRun(this.cycle.db, idOrPrefix));
  }

  /** Makes those of the runs that exist `known`. */
  async read(ids: string[]): Promise<void> {
    const unknown = [...new Set(ids)].filter((id) => !this.known(id));
    if (unknown.length > 0) for (const row of await runsWithIds(this.cycle.db, unknown)) this.#admit(row);
  }

  /** Reads what ending the run would cancel. */
  async readPending(run: RunRow): Promise<void> {
    if (run.pendingSteps === 0) return;
    const steps = (await pendingSteps(this.cycle.db, run.id)).map(this.adoptStep);
    await jobsOf(this.cycle).findAll(steps.flatMap(({ jobId }) => jobId ?? []));
  }

  stepsOf(run: RunRow): StepRow[] {
    return [...this.steps.values()].filter(({ runId }) => runId === run.id);
  }

  /** A job that the cycle has read or made. */
  job(id: string | null | undefined): JobRow | undefined {
    return id ? jobsOf(this.cycle).known(id) : undefined;
  }

  /** How many of the run's events D1 has. */
  storedCount(run: RunRow): number {
    return run.eventCount - (this.news.get(run)?.length ?? 0);
  }

  /** `jobBytes` is the size of the job that a replay is given with this event. */
  append(run: RunRow, happening: Happening, jobBytes = 0): void {
    const place = { seq: run.eventCount + 1, at: this.cycle.now };
    for (const step of applyEvent(run, this.steps, { ...happening, ...place })) this.#unsavedSteps.add(step);
    const data = JSON.stringify({ ...happening.data, by: this.cycle.by ?? undefined });
    const bytes = byteLength(data) + jobBytes;
    const row = { runId: run.id, ...place, type: happening.type, previousHash: '', hash: '', bytes, data };
    this.news.set(run, this.news.get(run) ?? []);
    this.news.get(run)?.push(row);
    topicsOf(this.cycle).add('runs');
    this.changeLease(run, {}, true);
  }

  changeLease(run: RunRow, fields: Partial<ProcessLease>, awake = run.awake): void {
    Object.assign(this.adopt(run), { lease: { ...run.lease, ...fields }, awake });
    this.#file(run);
    this.changed.add(run);
  }

  wakeStep(step: StepRow, wakeAt: number | null): void {
    this.#unsavedSteps.add(Object.assign(step, { wakeAt }));
    stepTimer.dueBy(this.cycle, wakeAt);
  }

  replaceSteps(run: RunRow, steps: Iterable<StepRow>): void {
    this.#rebuilt.push(run.id);
    for (const step of steps) {
      // The journal does not tell that an answer is being checked, so each such task is looked at again.
      const wakeAt = step.hasSchema && step.status === 'pending' ? this.cycle.now : step.wakeAt;
      this.wakeStep(Object.assign(this.adoptStep(step), step), wakeAt);
    }
  }

  /** The new events are chained here, since hashing awaits and no command may. */
  async writes(): Promise<Write[]> {
    for (const [run, rows] of this.news) {
      for (const row of rows) {
        row.previousHash = run.headHash;
        row.hash = await hashOf(row);
        run.headHash = row.hash;
      }
    }
    const { db } = this.cycle;
    return [
      ...this.#rebuilt.map((runId) => deleteSteps(db, runId)),
      ...saveRuns(db, [...this.changed]),
      ...saveSteps(db, [...this.#unsavedSteps]),
      ...appendRunEvents(db, [...this.news.values()].flat()),
    ];
  }

  /**
   * A row past a run's end would refuse every commit that has the run's next event, whatever else is in it. A failed
   * commit has the runs read again, so this is where the run steps past such rows, and fails alone.
   */
  #admit = ({ run: row, lastSeq, lastHash }: StoredRun): RunRow => {
    const run = this.adopt(row);
    if (run !== row || lastSeq <= run.eventCount) return run;
    Object.assign(run, { eventCount: lastSeq, headHash: lastHash });
    this.changeLease(run, { holder: null, hookedSeq: lastSeq });
    const advice = `See what can be mended: bifrost run:verify ${shortId(run.id)}`;
    if (isLive(run.state)) failRun(this, run, `${strayEvent(lastSeq).problem} ${advice}`);
    return run;
  };

  #file(run: RunRow): void {
    if (run.awake) this.#awake.byId.set(run.id, run);
    else this.#awake.byId.delete(run.id);
  }
}

export const runsOf = perCycle((cycle) => new RunBook(cycle));
