import { type Client, createClient } from '../client/client.ts';
import type { Assignment, Forecast, Orders, Outcome, Reply } from '../protocol/exchange.ts';
import { shortId } from '../protocol/text.ts';
import type { Backends } from './agents/find.ts';
import { Attaching } from './attach/attaching.ts';
import { type AttemptContext, runAttempt } from './attempt/attempt.ts';
import { runLanding } from './changes/landing.ts';
import { ChangeWatch } from './changes/watch.ts';
import { PlaneClock } from './clock.ts';
import { KeepAwake } from './keep-awake.ts';
import type { HeldLease } from './leases/held-lease.ts';
import { Leases } from './leases/leases.ts';
import { Updates } from './leases/updates.ts';
import type { PlaneAddress } from './link/address.ts';
import { Link, type Speaker, type Statement } from './link/link.ts';
import type { Log } from './log.ts';
import { Looks } from './looks/looks.ts';
import type { Owner } from './owner/owner.ts';
import { profileOf } from './profile.ts';
import { RunHost } from './runs/host.ts';
import { KeptFolders } from './runs/kept-folders.ts';
import type { Spool } from './spool/spool.ts';
import { plannedFolder } from './workspace/folder.ts';

const SHUTTING_DOWN = 'The runner is shutting down. Its jobs go on when it is started again.';
/** How long a shutdown waits for the plane. What is not delivered by then goes at the next start. */
const DELIVERY_MS = 4000;
const DISK_PROBE_MS = 1000;

/** Joins a runner's leases and runs to its link with the plane. */
export class Daemon implements Speaker {
  backends: Backends;
  onReply = () => {};
  private readonly leases: Leases;
  private readonly updates: Updates;
  private readonly runs: RunHost;
  private readonly changes: ChangeWatch;
  private readonly looks: Looks;
  private readonly attaching: Attaching;
  private readonly link: Link;
  private readonly client: Client;
  private readonly clock: PlaneClock;
  private readonly awake: KeepAwake;
  private nextLookAt = 0;
  private toldFault?: string;
  private diskProbe?: NodeJS.Timeout;
  private phase: 'working' | 'draining' | 'drain_told' = 'working';

  constructor(
    address: PlaneAddress,
    private readonly owner: Owner,
    private readonly spool: Spool,
    private readonly log: Log,
  ) {
    const { name, slots } = owner.settings;
    this.backends = owner.clis.look();
    this.clock = new PlaneClock(log);
    this.link = new Link(address, { runner: name, spoolId: spool.id }, this, log);
    this.client = createClient({ url: address.url, fetch: address.fetch, token: owner.environment.BIFROST_TOKEN });
    this.awake = new KeepAwake(owner, log);
    this.leases = new Leases({
      spool,
      client: this.client,
      slots,
      run: (assignment, held) => this.attempt(assignment, held),
      folderOf: (assignment) => plannedFolder(assignment, owner.roots),
      changed: () => {
        this.awake.busy(this.leases.all.length > 0);
        this.noticeDisk();
        this.link.reschedule();
      },
    });
    this.updates = new Updates(this.leases, this.link);
    const folders = new KeptFolders(this.client, owner);
    this.runs = new RunHost({ owner, stateFolder: spool.folder, log, folders, changed: () => this.link.reschedule() });
    this.changes = new ChangeWatch(owner, spool.folder, () => this.link.exchangeSoon());
    this.looks = new Looks(address, owner, this.clock);
    this.attaching = new Attaching(spool.folder);
    this.leases.recover();
  }

  /** Ends after `stop`, or rejects when the runner cannot go on. Either way, no agent is left running. */
  async run(): Promise<void> {
    const unwatch = this.owner.watch(() => {
      this.backends = this.owner.clis.look();
      this.link.exchangeSoon();
    });
    const unwatchClaims = this.attaching.watch(
      () => this.leases.all,
      () => this.link.exchangeSoon(),
    );
    try {
      await this.link.run();
    } finally {
      unwatch();
      unwatchClaims();
      this.attaching.close();
      await Promise.all([this.leases.drain(SHUTTING_DOWN), this.runs.close(), this.changes.close()]);
      await this.owner.stock.close();
      clearInterval(this.diskProbe);
      this.awake.close();
    }
  }

  async stop(): Promise<void> {
    if (this.phase !== 'working') return;
    this.phase = 'draining';
    this.link.skipBackoff();
    this.attaching.close();
    await Promise.all([this.leases.drain(SHUTTING_DOWN), this.runs.close()]);
    setTimeout(() => this.link.close(), DELIVERY_MS).unref();
  }

  dueAt(): number {
    return this.isLeaving || this.runs.hasNews ? 0 : this.updates.dueAt();
  }

  needsRenewal(): boolean {
    return this.leases.all.some((held) => held.needsRenewal);
  }

  statement(isPolling: boolean): Statement {
    if (performance.now() >= this.nextLookAt) {
      this.owner.refresh();
      this.backends = this.owner.clis.look();
      this.owner.sandboxSupport.look();
    }
    const unavailable = this.phase === 'working' ? this.spool.fault : SHUTTING_DOWN;
    return {
      profile: profileOf(this.owner, this.backends, unavailable),
      ...this.updates.statement(isPolling),
      runs: this.runs.statement(),
      changes: this.changes.statement(),
      attached: this.attaching.statement(this.leases.all),
      ...(this.isLeaving && { leaving: true }),
    };
  }

  answered(statement: Statement, reply: Reply, sentAt: number): void {
    this.clock.observe(reply.now, sentAt);
    // Often enough that each heartbeat has a fresh look, but not for every exchange of a busy runner.
    if (performance.now() >= this.nextLookAt) this.nextLookAt = performance.now() + reply.heartbeatSeconds * 500;
    if (statement.profile.unavailable === SHUTTING_DOWN) this.phase = 'drain_told';
    this.refreshFor(reply);
    this.updates.answered(statement, reply, sentAt);
    this.looks.ordered(reply.looks);
    this.runs.answered(reply.runs ?? []);
    this.changes.answered(statement.changes, reply.changes);
    this.awake.busy(this.leases.all.length > 0);
    this.awake.heard(reply);
    this.onReply();
  }

  unanswered(statement: Statement): void {
    this.updates.unanswered(statement);
    // With nothing to deliver, a shutdown does not wait for a plane that is away.
    if (statement.profile.unavailable === SHUTTING_DOWN && this.leases.all.length === 0) this.link.close();
  }

  pushed(orders: Orders): void {
    this.refreshFor(orders);
    this.updates.pushed(orders);
    this.looks.ordered(orders.looks);
    this.runs.pushed(orders.runs ?? []);
    if (orders.runIsWaiting || orders.changesHaveMoved) this.link.exchangeSoon();
  }

  forecast(forecast: Forecast): void {
    this.awake.heard(forecast);
  }

  /** A job that was submitted just after a change to the roots or `.env` must meet that change. */
  private refreshFor({ start = [] }: Orders): void {
    if (start.length > 0) this.owner.refresh();
  }

  /** Only once the plane knows to send no more, or a job that was on its way would be stranded. */
  private get isLeaving(): boolean {
    return this.phase === 'drain_told' && this.leases.all.length === 0;
  }

  private async attempt(assignment: Assignment, held: HeldLease): Promise<Outcome> {
    const { jobId, lease, backend } = assignment;
    this.log.info(`Job ${shortId(jobId)} started on ${backend}.`, { jobId, lease });
    if (backend !== 'shell') held.takeover = this.attaching.takeoverOf(jobId);
    const context: AttemptContext = {
      takeover: held.takeover,
      owner: this.owner,
      stateFolder: this.spool.folder,
      now: this.clock.now,
      signal: held.stopper.signal,
      deadlineFile: held.deadlineFile,
      mailbox: held.mailbox,
      client: this.client,
      keepArtifacts: (artifacts) => held.artifacts.push(...artifacts),
      updater: {
        output: (output) => this.updates.write(held, output),
        record: (facts, withinMs) => held.record(facts, withinMs),
      },
    };
    const landing = assignment.errand?.landing;
    const outcome = await (landing ? runLanding(assignment, landing, context) : runAttempt(assignment, context));
    const { result, errorKind } = outcome;
    const ending = errorKind ?? result.replace('_', ' ');
    this.log.info(`Job ${shortId(jobId)} ended here: ${ending}.`, { jobId, lease, result, errorKind });
    return outcome;
  }

  /** Tells the owner and the plane when the disk fails or works again, and keeps trying it in between. */
  private noticeDisk(): void {
    const { fault } = this.spool;
    if (fault === this.toldFault) return;
    this.toldFault = fault;
    this.link.exchangeSoon();
    clearInterval(this.diskProbe);
    if (!fault) {
      this.log.info('The disk takes writes again.');
      return;
    }
    this.log.error(`${fault} Until then it takes no new jobs.`);
    this.diskProbe = setInterval(() => {
      this.spool.probe();
      this.noticeDisk();
    }, DISK_PROBE_MS);
  }
}
