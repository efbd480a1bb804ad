// The runner's side of an exchange: what it says of its leases, and what it does with the answer.
import type { JobUpdate, LiveOutput, Orders, Reply } from '../../protocol/exchange.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Chunk, Output } from '../../protocol/output.ts';
import type { Statement } from '../link/link.ts';
import { leaseKey } from '../spool/spool.ts';
import { deadlineAfter, type HeldLease } from './held-lease.ts';
import type { Leases } from './leases.ts';

type LeaseStatement = Pick<Statement, 'holding' | 'reports'>;

export interface Channel {
  exchangeSoon(): void;
  /** False if it was not sent. */
  sendLive(live: LiveOutput): boolean;
}

/** How soon a viewer gets, in a block, what could not be sent live. */
const MISSED_LIVE_MS = 2000;

/** What an exchange has for its updates besides their output. The rest is for the profile, the leases held and runs. */
const FACT_BYTES = LIMITS.exchangeBytes - LIMITS.blockBytes - 1_000_000;

export class Updates {
  private watched = new Set<string>();
  private readonly live = new Map<HeldLease, Chunk[]>();

  constructor(
    private readonly leases: Leases,
    private readonly channel: Channel,
  ) {}

  dueAt(): number {
    return Math.min(...this.unclosed.map(({ outbox }) => outbox.dueAt));
  }

  write(held: HeldLease, output: Output): void {
    const { outbox, lease } = held;
    const chunk = outbox.write(output);
    // Once blocks go out back to back, live output would only slow them down.
    if (!this.watched.has(lease.jobId) || outbox.hasFullBlock) return;
    // Each message is a request on the plane, so what comes in one pass of the event loop goes together.
    if (this.live.size === 0) setImmediate(() => this.sendLive());
    const chunks = this.live.get(held) ?? [];
    chunks.push(chunk);
    this.live.set(held, chunks);
  }

  statement(isPolling: boolean): LeaseStatement {
    const { unclosed } = this;
    for (const { outbox, lease } of unclosed) {
      if (isPolling && outbox.hasOutput && this.watched.has(lease.jobId)) outbox.dueWithin(0);
    }
    const now = performance.now();
    const due = unclosed.map(({ outbox }) => outbox).filter(({ dueAt }) => dueAt <= now);
    const reports: JobUpdate[] = [];
    let room: number = LIMITS.blockBytes;
    let factRoom = FACT_BYTES;
    for (const outbox of due.sort((a, b) => a.dueAt - b.dueAt)) {
      // An update that does not fit, as with a large patch, stays due for the next exchange.
      const { factBytes } = outbox;
      if (factBytes > factRoom && reports.length > 0) continue;
      factRoom -= factBytes;
      // One byte is for the list's brackets, beyond the comma that each chunk counts.
      const { update, bytes } = outbox.takeUpdate(room - 1);
      reports.push(update);
      room -= bytes + 1;
    }
    return { holding: this.leases.all.map(({ lease }) => lease), reports };
  }

  unanswered({ reports }: LeaseStatement): void {
    for (const update of reports) this.leases.get(update)?.outbox.dueWithin(0);
  }

  answered({ holding, reports }: LeaseStatement, reply: Reply, sentAt: number): void {
    const acks = new Map(reply.acks.map((ack) => [leaseKey(ack), ack]));
    for (const update of reports) {
      const held = this.leases.get(update);
      const ack = acks.get(leaseKey(update));
      if (!held) continue;
      if (!ack) held.outbox.dueWithin(1000);
      else if (ack.closed) this.leases.close(held);
      else held.outbox.acknowledge(update, ack.stored);
    }
    this.obey(reply);
    const deadline = deadlineAfter(sentAt, reply.leaseSeconds);
    for (const lease of holding) {
      const held = this.leases.get(lease);
      if (held?.needsRenewal) held.renew(deadline);
    }
    for (const assignment of reply.start ?? [])
      this.leases.start(assignment, assignment.portable ? deadline : undefined);
  }

  pushed(orders: Orders): void {
    this.obey(orders);
    for (const assignment of orders.start ?? []) {
      // A push may be so late that a portable job has moved on. If it is still ours, a reply will say so, and how long.
      if (assignment.portable) this.channel.exchangeSoon();
      else this.leases.start(assignment);
    }
  }

  private sendLive(): void {
    for (const [{ outbox, lease }, chunks] of this.live) {
      const isSent = this.channel.sendLive({ type: 'live', output: [{ ...lease, chunks }] });
      if (!isSent) outbox.dueWithin(MISSED_LIVE_MS);
    }
    this.live.clear();
  }

  private get unclosed(): HeldLease[] {
    return this.leases.all.filter(({ isClosed }) => !isClosed);
  }

  private obey({ stop = [], talk = [], watched, joined = [], flush = [] }: Orders): void {
    for (const order of stop) {
      const held = this.leases.get(order);
      if (held) this.leases.stop(held, order.reason);
    }
    for (const order of talk) this.leases.get(order)?.mailbox.receive(order);
    const newlyWatched = [...joined, ...(watched?.filter((jobId) => !this.watched.has(jobId)) ?? [])];
    if (watched) this.watched = new Set(watched);
    for (const { lease, outbox } of this.unclosed) {
      if (flush.includes(lease.jobId) || (outbox.hasOutput && newlyWatched.includes(lease.jobId))) outbox.dueWithin(0);
    }
  }
}
