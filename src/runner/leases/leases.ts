import type { Client } from '../../client/client.ts';
import type { Assignment, Lease, Outcome } from '../../protocol/exchange.ts';
import { isInside } from '../../protocol/folders.ts';
import { handedBack, LEASE_RAN_OUT } from '../attempt/attempt.ts';
import { handIn, unsentParcel } from '../files/hand-in.ts';
import { leaseKey, type Spool } from '../spool/spool.ts';
import { HeldLease } from './held-lease.ts';

interface LeasesOptions {
  spool: Spool;
  client: Client;
  slots: number;
  /** Resolves once the attempt's processes are gone, and never rejects. */
  run(assignment: Assignment, held: HeldLease): Promise<Outcome>;
  /** Where a job will work, if that is known before it starts. */
  folderOf(assignment: Assignment): string | undefined;
  /** An update has come due, or the disk has failed. */
  changed(): void;
}

/** How long a shutdown waits for artifacts to be sent. */
const HAND_IN_MS = 3000;

const CRASHED: Outcome = {
  result: 'crashed',
  error: "The runner died while the job was running. If it happens again, look at the runner's log and its memory.",
};

/** The leases that a runner holds: which of them run, and that none runs twice. */
export class Leases {
  private readonly held = new Map<string, HeldLease>();
  /** Closed leases that the disk has no mark of. */
  private readonly unmarked = new Set<string>();
  private readonly attempts = new Set<Promise<void>>();
  private readonly leaving = new AbortController();
  private drainReason?: string;

  constructor(private readonly options: LeasesOptions) {}

  get all(): HeldLease[] {
    return [...this.held.values()];
  }

  get(lease: Lease): HeldLease | undefined {
    return this.held.get(leaseKey(lease));
  }

  /** Takes up the leases that an earlier process left. Their agents must have been ended. */
  recover(): void {
    for (const lease of this.options.spool.openLeases()) {
      const held = this.hold(lease);
      held.outbox.recover();
      if (held.outbox.isFinished) continue;
      const parcel = unsentParcel(held);
      if (parcel) {
        held.artifacts = parcel.artifacts;
        this.launch(held, async () => parcel.outcome);
        continue;
      }
      const assignment = held.files.readAssignment();
      if (!assignment) {
        held.outbox.finish(CRASHED);
        continue;
      }
      // The job may get no other lease, so its work is committed and collected now, by an attempt that is stopped from the start.
      held.stopper.abort(CRASHED.error);
      this.launch(held, async () => ({ ...(await this.options.run(assignment, held)), ...CRASHED }));
    }
  }

  /** `deadline` is for a portable job. */
  start(assignment: Assignment, deadline?: number): void {
    const { spool } = this.options;
    const lease = { jobId: assignment.jobId, lease: assignment.lease };
    const known = this.get(lease);
    // The order is repeated until the lease is reported, and may have gained a message meanwhile.
    if (assignment.talk) known?.mailbox.receive(assignment.talk);
    if (known) return;
    const ofSameJob = this.all.filter((other) => other.lease.jobId === lease.jobId);
    const isSpent =
      spool.hasClosed(lease) ||
      this.unmarked.has(leaseKey(lease)) ||
      ofSameJob.some((other) => other.lease.lease > lease.lease);
    const held = this.hold(lease);
    try {
      held.files.create();
      if (assignment.payload.worktree || assignment.payload.artifacts) held.files.keepAssignment(assignment);
    } catch (error) {
      spool.fail(error);
    }
    // Even an order that is out of date gets an answer, in case the plane still waits for one.
    const obstacle = isSpent ? 'The runner had finished with this lease already.' : (this.drainReason ?? spool.fault);
    if (obstacle || assignment.hasRun) {
      held.outbox.finish(obstacle ? handedBack(obstacle) : CRASHED);
      return;
    }
    held.waiting = assignment;
    if (deadline !== undefined) held.renew(deadline);
    for (const older of ofSameJob) this.stop(older, 'The job has been given a new lease.');
    this.fillSlots();
    this.options.changed();
  }

  stop(held: HeldLease, reason: string): void {
    held.stopper.abort(reason);
    if (!held.waiting) return;
    held.waiting = undefined;
    held.outbox.finish(handedBack(reason));
  }

  /** The plane wants nothing more of the lease. */
  close(held: HeldLease): void {
    held.isClosed = true;
    this.stop(held, 'The plane has closed this lease.');
    if (!held.isRunning) this.forget(held);
  }

  /** Hands back every job, and any that comes later. Resolves once their processes are gone. */
  async drain(reason: string): Promise<void> {
    this.drainReason = reason;
    for (const held of this.all) this.stop(held, reason);
    setTimeout(() => this.leaving.abort(), HAND_IN_MS).unref();
    await Promise.all(this.attempts);
  }

  private hold(lease: Lease): HeldLease {
    const { spool, changed } = this.options;
    const held = new HeldLease(lease, spool.files(lease), {
      due: changed,
      diskFailed: (error) => {
        spool.fail(error);
        changed();
      },
    });
    this.held.set(leaseKey(lease), held);
    return held;
  }

  private forget({ lease }: HeldLease): void {
    this.held.delete(leaseKey(lease));
    if (!this.options.spool.close(lease)) this.unmarked.add(leaseKey(lease));
  }

  /** Until a stopped agent has died it keeps its slot and its folder, and its job's next lease waits. */
  private fillSlots(): void {
    if (!this.all.some(({ waiting }) => waiting)) return;
    const running = this.all.filter(({ isRunning }) => isRunning);
    const runningJobs = new Set(running.map(({ lease }) => lease.jobId));
    // The plane frees the slot of a job that is cancelled while a person is attached, who may stay for hours.
    const waitingForPeople = running.filter(({ takeover }) => takeover?.phase === 'waiting');
    for (const held of this.held.values()) {
      if (runningJobs.size - waitingForPeople.length >= this.options.slots && !held.waiting?.isForAttach) continue;
      if (!held.waiting || runningJobs.has(held.lease.jobId) || this.isFolderBeingLeft(held.waiting)) continue;
      if (held.deadline !== undefined && held.deadline <= Date.now()) {
        this.stop(held, LEASE_RAN_OUT);
        continue;
      }
      runningJobs.add(held.lease.jobId);
      const assignment = held.waiting;
      this.launch(held, async () => this.excuseFullDisk(await this.options.run(assignment, held)));
    }
  }

  /** The plane frees a folder lock as it cancels a job, and only the runner knows when the agent is gone. */
  private isFolderBeingLeft(assignment: Assignment): boolean {
    const beingLeft = this.all.flatMap((held) => held.folderBeingLeft ?? []);
    const folder = beingLeft.length > 0 ? this.options.folderOf(assignment) : undefined;
    return folder !== undefined && beingLeft.some((other) => isInside(folder, other) || isInside(other, folder));
  }

  private launch(held: HeldLease, work: () => Promise<Outcome>): void {
    const attempt = this.run(held, work).finally(() => this.attempts.delete(attempt));
    this.attempts.add(attempt);
  }

  private async run(held: HeldLease, work: () => Promise<Outcome>): Promise<void> {
    held.waiting = undefined;
    held.isRunning = true;
    const outcome = await handIn(this.options.client, held, await work(), this.leaving.signal);
    if (outcome) held.outbox.finish(outcome);
    held.isRunning = false;
    if (held.isClosed) this.forget(held);
    this.fillSlots();
  }

  /** A job that could not start because the runner's disk had just filled up is not to blame. */
  private excuseFullDisk(outcome: Outcome): Outcome {
    if (outcome.errorKind !== 'spawn' && outcome.errorKind !== 'setup') return outcome;
    const { spool, changed } = this.options;
    spool.probe();
    changed();
    return spool.fault ? { ...handedBack(spool.fault), usage: outcome.usage } : outcome;
  }
}
