import { join } from 'node:path';
import type { Assignment, Lease } from '../../protocol/exchange.ts';
import type { Takeover } from '../attach/takeover.ts';
import type { Artifact } from '../files/artifacts.ts';
import { renewDeadline } from '../process/deadline.ts';
import type { Facts, LeaseFiles } from '../spool/lease-files.ts';
import { Outbox, type OutboxEvents } from '../spool/outbox.ts';
import { Mailbox } from '../talk/mailbox.ts';

/** Allows for clocks that run at different rates, and for the time that a process tree takes to die. */
const MAX_MARGIN_MS = 10_000;

/** When a portable job must be gone, given that the plane answered an exchange that was sent at `sentAt`. */
export const deadlineAfter = (sentAt: number, leaseSeconds: number): number =>
  sentAt + leaseSeconds * 1000 - Math.min(MAX_MARGIN_MS, leaseSeconds * 100);

/** A lease from its arrival until its processes are gone and the plane wants nothing more of it. */
export class HeldLease {
  readonly outbox: Outbox;
  readonly mailbox = new Mailbox();
  readonly stopper = new AbortController();
  /** Set while it waits to start. */
  waiting?: Assignment;
  isRunning = false;
  /** Set once an agent's job has started. */
  takeover?: Takeover;
  /** Collected, and not yet on the plane. */
  artifacts: Artifact[] = [];
  /** Where it works, once it has said so. */
  private folder?: string;
  /** The plane has said that it wants nothing more. */
  isClosed = false;
  /** Set for a portable job, in epoch milliseconds on this machine's clock. */
  deadline?: number;

  constructor(
    readonly lease: Lease,
    readonly files: LeaseFiles,
    private readonly events: OutboxEvents,
  ) {
    this.outbox = new Outbox(lease, files, events);
  }

  get deadlineFile(): string | undefined {
    return this.deadline === undefined ? undefined : join(this.files.folder, 'deadline');
  }

  get needsRenewal(): boolean {
    return this.deadline !== undefined && !this.outbox.isFinished && !this.stopper.signal.aborted;
  }

  record(facts: Facts, withinMs?: number): void {
    this.folder = facts.folder ?? this.folder;
    this.outbox.record(facts, withinMs);
  }

  /** Its folder, from the order to stop until its processes are gone. */
  get folderBeingLeft(): string | undefined {
    return this.isRunning && this.stopper.signal.aborted ? this.folder : undefined;
  }

  /** If the disk refuses, the earlier deadline stands. */
  renew(deadline: number): void {
    try {
      renewDeadline(join(this.files.folder, 'deadline'), deadline);
      this.deadline = deadline;
    } catch (error) {
      this.deadline ??= 0;
      this.events.diskFailed(error);
    }
  }
}
