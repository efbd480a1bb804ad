// A change and the notes on its pull request, as one visit has read them.
import { isSameJson } from '../../protocol/canonical-json.ts';
import type { PullRequest } from '../../protocol/change.ts';
import { changesOf } from '../changes/book.ts';
import { notePull } from '../changes/pull-request.ts';
import type { ChangeRow } from '../changes/schema.ts';
import { type Cycle, perCycle } from '../engine/cycle.ts';
import { Memo } from './api/http.ts';
import type { PullNotes, PullRow } from './schema.ts';
import { type JobSummary, jobSummaries, savePull } from './store.ts';
import { Overtaken, type Visit } from './visit.ts';

/** What a visit has changed itself calls for no further visit. */
export const tendedIn = perCycle(() => new Set<ChangeRow>());

const essenceOf = ({ state, commit, jobIds, activeJobIds, request, pull }: ChangeRow) => ({
  ...{ state, commit, jobIds, activeJobIds, request, pull },
});

export class FollowedPull {
  /** They are changed in place, and stored with the next commit. */
  readonly notes: PullNotes;
  readonly memo: Memo;
  #jobs?: Promise<JobSummary[]>;

  constructor(
    readonly visit: Visit,
    public change: ChangeRow,
    /** Those that it is stacked on. */
    readonly parents: ChangeRow[],
    private stored: PullRow,
  ) {
    this.notes = structuredClone(stored.notes);
    this.memo = new Memo(stored.memo);
  }

  get number(): number {
    return this.stored.number;
  }

  /** No job is at work on it, and its runner has nothing to push. */
  get isAtRest(): boolean {
    return this.change.activeJobIds.length === 0 && !this.change.pull?.isToPush;
  }

  jobs(): Promise<JobSummary[]> {
    this.#jobs ??= this.visit.read((db) => jobSummaries(db, this.change.jobIds));
    return this.#jobs;
  }

  get #row(): PullRow {
    return structuredClone({ ...this.stored, notes: this.notes, memo: this.memo.kept });
  }

  /** Stores the notes with what `work` does, unless something has happened to the change since it was read. */
  async commit(work: (cycle: Cycle, change: ChangeRow) => unknown = () => {}): Promise<void> {
    const current = await this.visit.commit(async (cycle) => {
      const change = await changesOf(cycle).find(this.change.id);
      if (!isSameJson(essenceOf(change), essenceOf(this.change))) return undefined;
      await work(cycle, change);
      tendedIn(cycle).add(change);
      cycle.write(...savePull(cycle.db, this.#row));
      return structuredClone(change);
    });
    if (!current) throw new Overtaken();
    this.change = current;
    this.stored = this.#row;
  }

  /** Commits only if there is news. `work` goes with it. */
  async show(fields: Partial<PullRequest>, work?: (cycle: Cycle, change: ChangeRow) => void): Promise<void> {
    const before = this.change.pull?.shown;
    const shown = before && { ...before, ...fields };
    if (!work && isSameJson(shown, before)) return;
    await this.commit((cycle, change) => {
      notePull(cycle, change, { shown });
      work?.(cycle, change);
    });
  }

  /** For the end of a visit that has met no trouble. */
  async finish(): Promise<void> {
    if (!this.change.pull?.fault && isSameJson(this.#row, this.stored)) return;
    await this.commit((cycle, change) => notePull(cycle, change, { fault: null }));
  }
}
