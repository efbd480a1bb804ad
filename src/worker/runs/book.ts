import { isLive } from '../../protocol/run.ts';
import type { RunStatement } from '../../protocol/run-exchange.ts';
import type { Happening } from '../../protocol/run-journal.ts';
import { byteLength, shortId } from '../../protocol/text.ts';
import type { Turn } from '../engine/cycle.ts';
import type { Memory } from '../engine/memory.ts';
import type { JobRow } from '../jobs/schema.ts';
import { hashOf, strayEvent } from './chain.ts';
import type { ProcessLease, RunEventRow, RunRow, StepRow } from './schema.ts';
import { applyEvent } from './state.ts';
import { failRun } from './steps.ts';
import {
  appendRunEvents,
  awakeRunRows,
  findStoredRun,
  pendingSteps,
  runsWithIds,
  type StoredRun,
  saveRuns,
  saveSteps,
} from './store.ts';

/** The runs that a runner holds or should hear of. They live and die with the coordinator's memory. */
interface AwakeRuns {
  byId: Map<string, RunRow>;
  isComplete: boolean;
}

const awakeRuns = new WeakMap<Memory, AwakeRuns>();
const books = new WeakMap<Turn, RunBook>();

/** What one turn reads and changes of runs. As with jobs, its commands share one object a run and one a step. */
export class RunBook {
  readonly steps = new Map<string, StepRow>();
  /** The events that this turn has appended. */
  readonly news = new Map<RunRow, RunEventRow[]>();
  /** Of the runners that get a reply from this turn. */
  readonly statements = new Map<string, RunStatement>();
  /** Every run that this turn has changed. */
  readonly changed = new Set<RunRow>();
  readonly #runs = new Map<string, RunRow>();
  readonly #awake: AwakeRuns;
  readonly #unsavedRuns = new Set<RunRow>();
  readonly #unsavedSteps = new Set<StepRow>();
  readonly #unsavedEvents: [RunRow, RunEventRow][] = [];
  #jobs = new Map<string, JobRow>();

  constructor(readonly turn: Turn) {
    this.#awake = awakeRuns.get(turn.memory) ?? { byId: new Map(), isComplete: false };
    awakeRuns.set(turn.memory, this.#awake);
  }

  get awake(): RunRow[] {
    return [...this.#awake.byId.values()];
  }

  async readAwake(): Promise<void> {
    if (this.#awake.isComplete) return;
    for (const run of (await awakeRunRows(this.turn.db)).map(this.#admit)) this.#file(run);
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
    return run ? this.adopt(run) : this.#admit(await findStoredRun(this.turn.db, idOrPrefix));
  }

  /** Makes those of the runs that exist `known`. */
  async read(ids: string[]): Promise<void> {
    const unknown = [...new Set(ids)].filter((id) => !this.known(id));
    if (unknown.length > 0) for (const row of await runsWithIds(this.turn.db, unknown)) this.#admit(row);
  }

  /** Reads what ending the run would cancel. */
  async readPending(run: RunRow): Promise<void> {
    if (run.pendingSteps === 0) return;
    const steps = (await pendingSteps(this.turn.db, run.id)).map(this.adoptStep);
    await this.turn.findJobs(steps.flatMap(({ jobId }) => jobId ?? []));
  }

  stepsOf(run: RunRow): StepRow[] {
    return [...this.steps.values()].filter(({ runId }) => runId === run.id);
  }

  /** A job that the turn has read or made. */
  job(id: string | null | undefined): JobRow | undefined {
    if (!id) return undefined;
    if (!this.#jobs.has(id)) this.#jobs = new Map(this.turn.jobs.map((job) => [job.id, job]));
    return this.#jobs.get(id);
  }

  /** How many of the run's events D1 has. */
  storedCount(run: RunRow): number {
    return run.eventCount - (this.news.get(run)?.length ?? 0);
  }

  /** `jobBytes` is the size of the job that a replay is given with this event. */
  append(run: RunRow, happening: Happening, jobBytes = 0): void {
    const place = { seq: run.eventCount + 1, at: this.turn.now };
    for (const step of applyEvent(run, this.steps, { ...happening, ...place })) this.#unsavedSteps.add(step);
    const data = JSON.stringify(happening.data);
    const bytes = byteLength(data) + jobBytes;
    const row = { runId: run.id, ...place, type: happening.type, previousHash: '', hash: '', bytes, data };
    this.#unsavedEvents.push([run, row]);
    this.news.set(run, this.news.get(run) ?? []);
    this.news.get(run)?.push(row);
    this.turn.topics.add('runs');
    this.changeLease(run, {}, true);
  }

  changeLease(run: RunRow, fields: Partial<ProcessLease>, awake = run.awake): void {
    Object.assign(this.adopt(run), { lease: { ...run.lease, ...fields }, awake });
    this.#file(run);
    this.#unsavedRuns.add(run);
    this.changed.add(run);
  }

  replaceSteps(steps: Iterable<StepRow>): void {
    for (const step of steps) this.#unsavedSteps.add(Object.assign(this.adoptStep(step), step));
  }

  /** Chains the new events and adds all changes to the turn's commit. Hashing awaits, so no command can do this. */
  async save(): Promise<void> {
    const events = this.#unsavedEvents.splice(0);
    for (const [run, row] of events) {
      row.previousHash = run.headHash;
      row.hash = await hashOf(row);
      run.headHash = row.hash;
    }
    const { db } = this.turn;
    this.turn.write(
      ...saveRuns(db, [...this.#unsavedRuns]),
      ...saveSteps(db, [...this.#unsavedSteps]),
      ...appendRunEvents(
        db,
        events.map(([, row]) => row),
      ),
    );
    this.#unsavedRuns.clear();
    this.#unsavedSteps.clear();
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

export function bookOf(turn: Turn): RunBook {
  const book = books.get(turn) ?? new RunBook(turn);
  books.set(turn, book);
  return book;
}
