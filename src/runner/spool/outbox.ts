import type { JobUpdate, Lease, Outcome } from '../../protocol/exchange.ts';
import type { Usage } from '../../protocol/job.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { type Chunk, OUTPUT_LOST, type Output } from '../../protocol/output.ts';
import { cutEnd, cutMiddle, jsonBytes } from '../../protocol/text.ts';
import { errorMessage } from '../errors.ts';
import { Backlog } from './backlog.ts';
import type { Facts, LeaseFiles } from './lease-files.ts';

/** How long output may wait for more, since each block costs the plane rows. Whoever reads it meanwhile asks for it. */
const BLOCK_MS = { first: 15_000, later: 150_000 };
const FLOOD_BLOCK_MS = 1000;

export interface OutboxEvents {
  /** `dueAt` has moved closer. */
  due(): void;
  diskFailed(error: unknown): void;
}

/** All that one lease has to tell the plane. It is written to disk as it comes, and offered until it is acknowledged. */
export class Outbox {
  /** When an update is next wanted, on the clock of `performance.now`. */
  dueAt = Number.POSITIVE_INFINITY;
  private readonly backlog = new Backlog();
  private readonly news: Facts = {};
  private usage?: Usage;
  private readonly madeAt = performance.now();
  private blockMs = BLOCK_MS.first;
  private lastSeq = 0;
  private diskWarning?: string;
  private lossWarning?: string;
  /** Why a lease that was recovered has no outcome, if its runner's death need not be the cause. */
  private lostOutcome?: string;

  constructor(
    readonly lease: Lease,
    private readonly files: LeaseFiles,
    private readonly events: OutboxEvents,
  ) {}

  get hasOutput(): boolean {
    return this.backlog.bytes > 0;
  }

  get hasFullBlock(): boolean {
    return this.backlog.bytes >= LIMITS.blockBytes;
  }

  get isFinished(): boolean {
    return this.news.outcome !== undefined;
  }

  /** The most that the next update holds besides output. */
  get factBytes(): number {
    return jsonBytes({ ...this.lease, ...this.news, chunks: [] });
  }

  /** Takes up what an earlier process left. The plane's first acknowledgement skips what it has already. */
  recover(): void {
    const { facts, endsDamaged } = this.files.readFacts();
    // That the model answered is old news, which must not release a backend that has been held since.
    const { answered: _, usage, storedSeq = 0, lastSeq, outcome, ...news } = facts;
    this.usage = usage;
    this.lastSeq = storedSeq;
    for (const { chunk, followsCut } of this.files.readChunks()) {
      if (chunk.seq <= this.lastSeq || chunk.seq > (lastSeq ?? chunk.seq)) continue;
      if (!followsCut) this.markLostThrough(chunk.seq - 1);
      this.queue(chunk);
    }
    this.markLostThrough(lastSeq ?? 0);
    Object.assign(this.news, news, outcome && { outcome: this.withWarnings(outcome) });
    if (endsDamaged) {
      this.lostOutcome = `The runner's record of this job, in ${this.files.folder}, was damaged, so how the job ended was lost. Check that machine's disk.`;
    }
    this.dueWithin(0);
  }

  write({ type, text, tool }: Output): Chunk {
    const chunk: Chunk = { seq: this.lastSeq + 1, type, text, ...(tool !== undefined && { tool: cutEnd(tool, 200) }) };
    const json = JSON.stringify(chunk);
    this.queue(chunk, json);
    this.toDisk(() => this.files.appendChunk(json));
    this.dueWithin(this.hasFullBlock ? this.pauseMs : this.blockMs);
    return chunk;
  }

  record({ usage, lastSeq, ...told }: Facts, withinMs = 0): void {
    // Each piece of news of the work adds to those that the plane has yet to hear.
    const facts = told.work ? { ...told, work: { ...this.news.work, ...told.work } } : told;
    Object.assign(this.news, facts);
    this.usage = usage ?? this.usage;
    this.toDisk(() => this.files.appendFacts({ ...facts, usage, lastSeq }));
    if (Object.keys(facts).length > 0) this.dueWithin(withinMs);
  }

  finish({ usage = this.usage, ...ended }: Outcome): void {
    this.toDisk(() => this.files.close());
    const error = this.lostOutcome ?? ended.error;
    const outcome = this.withWarnings({ ...ended, usage, error: error && cutMiddle(error, LIMITS.errorChars) });
    this.record({ outcome, lastSeq: this.lastSeq });
  }

  dueWithin(ms: number): void {
    const dueAt = performance.now() + ms;
    if (dueAt >= this.dueAt) return;
    this.dueAt = dueAt;
    this.events.due();
  }

  /** The next update, with at most `maxBytes` of output. Follow it with `acknowledge`, or else `dueWithin`. */
  takeUpdate(maxBytes: number): { update: JobUpdate; bytes: number } {
    const { chunks, bytes } = this.backlog.oldest(maxBytes);
    if (performance.now() - this.madeAt >= BLOCK_MS.first && bytes > 0) this.blockMs = BLOCK_MS.later;
    const isAll = bytes === this.backlog.bytes;
    // What did not fit queues behind the other leases, so a noisy job cannot starve them.
    if (isAll) this.dueAt = Number.POSITIVE_INFINITY;
    else if (bytes > 0) this.dueAt = performance.now() + this.pauseMs;
    const { outcome, ...facts } = this.news;
    return { update: { ...this.lease, ...facts, chunks, ...(isAll && outcome && { outcome }) }, bytes };
  }

  acknowledge(update: JobUpdate, stored: number): void {
    this.backlog.acknowledge(stored);
    if (update.chunks?.length) this.toDisk(() => this.files.appendFacts({ storedSeq: stored }));
    for (const fact of Object.keys(this.news) as (keyof JobUpdate & keyof Facts)[]) {
      if (fact !== 'outcome' && this.news[fact] === update[fact]) delete this.news[fact];
    }
    // Whatever the plane did not take is offered again, at a pace that cannot flood it.
    if (update.outcome || stored < (update.chunks?.at(-1)?.seq ?? 0)) this.dueWithin(1000);
  }

  /** Between two full blocks. Most of a flood would be stored only to be dropped, so it is sent slowly. */
  private get pauseMs(): number {
    return this.backlog.isOverflowing && !this.isFinished ? FLOOD_BLOCK_MS : 0;
  }

  private withWarnings({ warnings = [], ...outcome }: Outcome): Outcome {
    const all = new Set([this.lossWarning ?? [], this.diskWarning ?? [], warnings].flat());
    return {
      ...outcome,
      warnings: [...all].slice(0, LIMITS.warnings).map((text) => cutMiddle(text, LIMITS.errorChars)),
    };
  }

  private markLostThrough(seq: number): void {
    if (seq <= this.lastSeq) return;
    this.queue({ seq, type: 'note', text: OUTPUT_LOST });
    this.lossWarning = `Some of this job's output was lost: the runner's copy, in ${this.files.folder}, was cut short or garbled before it was delivered. The log marks where. Check that machine's disk.`;
  }

  private queue(chunk: Chunk, json = JSON.stringify(chunk)): void {
    this.backlog.add(chunk.seq, json);
    this.lastSeq = chunk.seq;
  }

  private toDisk(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.diskWarning ??= `The runner could not write to its disk during this job (${errorMessage(error)}), so it delivered the output from memory. The job's own files may be incomplete: check them, and free some space.`;
      this.events.diskFailed(error);
    }
  }
}
