import { backoffMs } from '../../client/backoff.ts';
import {
  EXCHANGE_VERSION,
  type Exchange,
  type Forecast,
  type LiveOutput,
  type Orders,
  type Reply,
} from '../../protocol/exchange.ts';
import type { Log } from '../log.ts';
import type { PlaneAddress } from './address.ts';
import { Transport } from './transport.ts';
import { Trouble } from './trouble.ts';

const POLL_MS = 2000;
/** A fleet that asked an exhausted plane every few seconds would spend the day's requests as well. */
const MAX_RETRY_MS = { usual: 5000, exhausted: 30_000 };
const MAX_PING_MS = 15_000;

const clamp = (value: number, min: number, max: number) => Math.min(max, Math.max(min, value));

export type Statement = Pick<Exchange, 'profile' | 'holding' | 'reports' | 'runs' | 'changes' | 'attached' | 'leaving'>;

/** The runner, as the link sees it. */
export interface Speaker {
  /** When it next has an update to send, on the clock of `performance.now`. */
  dueAt(): number;
  /** Whether a lease would run out if the plane did not hear from it. */
  needsRenewal(): boolean;
  statement(isPolling: boolean): Statement;
  /** `sentAt` is in epoch milliseconds on this machine's clock. */
  answered(statement: Statement, reply: Reply, sentAt: number): void;
  unanswered(statement: Statement): void;
  pushed(orders: Orders): void;
  forecast(forecast: Forecast): void;
}

const hasReports = ({ reports, runs, changes, attached }: Statement): boolean =>
  Boolean(reports.length || runs?.reports.length || changes?.sightings.length || attached?.length);

/** The rest of a statement, which is news only if it differs from the last. Leases come and go by orders and reports. */
const standingOf = ({ holding, reports, runs, changes, ...standing }: Statement): string => JSON.stringify(standing);

/** The loop of exchanges: one at a time, whenever there is news or a heartbeat is due, and again until answered. */
export class Link {
  private readonly transport: Transport;
  private pace?: Pick<Reply, 'heartbeatSeconds' | 'leaseSeconds'>;
  private lastId = 0;
  private lastSentAt = 0;
  private isWanted = true;
  /** While it lasts, a heartbeat that has nothing new to say is left to the socket's pings. */
  private quiet?: { until: number; standing: string };
  private wasPushed = false;
  private failures = 0;
  private retryAt = 0;
  private readonly loggedTroubles = new Set<Trouble['kind']>();
  private isClosed = false;
  private inFlight?: AbortController;
  private wake = () => {};

  constructor(
    private readonly address: PlaneAddress,
    private readonly identity: Pick<Exchange, 'runner' | 'spoolId'>,
    private readonly speaker: Speaker,
    private readonly log: Log,
  ) {
    this.transport = new Transport(address, identity.runner, {
      switched: () => this.exchangeSoon(),
      pushed: (orders) => {
        this.wasPushed = true;
        if (!this.isClosed) speaker.pushed(orders);
      },
      forecast: (forecast) => {
        if (!this.isClosed) speaker.forecast(forecast);
      },
    });
  }

  /** Ends once `close` is called or the runner's leaving is answered. Rejects if its token has never been accepted. */
  async run(): Promise<void> {
    try {
      while (!this.isClosed) {
        const waitMs = this.nextExchangeAt() - performance.now();
        await (waitMs > 0 ? this.pause(waitMs) : this.exchange());
      }
    } finally {
      this.close();
    }
  }

  /** The speaker's `dueAt` has moved closer. */
  reschedule(): void {
    this.wake();
  }

  exchangeSoon(): void {
    this.isWanted = true;
    this.wake();
  }

  sendLive(live: LiveOutput): boolean {
    return this.transport.sendLive(live);
  }

  /** For a runner that has little time left. */
  skipBackoff(): void {
    this.failures = 0;
    this.exchangeSoon();
  }

  close(): void {
    this.isClosed = true;
    this.inFlight?.abort();
    this.transport.disconnect();
    this.wake();
  }

  private get beatMs(): number {
    if (!this.pace) return 10_000;
    const { heartbeatSeconds, leaseSeconds } = this.pace;
    return 1000 * (this.speaker.needsRenewal() ? Math.min(heartbeatSeconds, leaseSeconds / 4) : heartbeatSeconds);
  }

  private nextExchangeAt(): number {
    if (this.failures > 0) return this.retryAt;
    if (this.isWanted) return 0;
    const intervalMs = this.transport.isPolling ? Math.min(this.beatMs, POLL_MS) : this.beatMs;
    return Math.min(this.lastSentAt + intervalMs, this.speaker.dueAt());
  }

  /** Wakes after the current pass of the event loop, so that news which comes together goes together. */
  private async pause(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      timer = setTimeout(resolve, ms);
    });
    clearTimeout(timer);
    await new Promise(setImmediate);
  }

  private async exchange(): Promise<void> {
    const { isPolling } = this.transport;
    if (this.speaker.dueAt() <= performance.now()) this.isWanted = true;
    const statement = this.speaker.statement(isPolling);
    this.lastSentAt = performance.now();
    if (this.canLeaveUnsaid(statement)) return;
    [this.isWanted, this.wasPushed, this.quiet] = [false, false, undefined];
    const sentAt = Date.now();
    let reply: Reply;
    try {
      reply = await this.send(statement);
    } catch (error) {
      if (!(error instanceof Trouble)) throw error;
      this.speaker.unanswered(statement);
      if (!this.isClosed) this.failed(error, isPolling);
      return;
    }
    if (this.loggedTroubles.size > 0) this.log.info(`In touch with the plane at ${this.address.url}.`);
    this.loggedTroubles.clear();
    this.failures = 0;
    this.pace = { heartbeatSeconds: reply.heartbeatSeconds, leaseSeconds: reply.leaseSeconds };
    const until = this.lastSentAt + (reply.quietSeconds ?? 0) * 1000;
    this.quiet = { until, standing: standingOf(statement) };
    if (statement.leaving) this.close();
    if (this.isClosed) return;
    // Only a runner that the plane has accepted gets a socket, or it could be pushed the jobs of its namesake.
    this.transport.connect(Math.min(reply.heartbeatSeconds * 1000, MAX_PING_MS));
    this.speaker.answered(statement, reply, sentAt);
  }

  /** A push is answered by the next heartbeat, so that the plane can tell when one has been lost. */
  private canLeaveUnsaid(statement: Statement): boolean {
    const { quiet } = this;
    if (!quiet || quiet.until <= performance.now()) return false;
    if (this.isWanted || this.wasPushed || this.transport.isPolling || this.speaker.needsRenewal()) return false;
    return !hasReports(statement) && standingOf(statement) === quiet.standing;
  }

  private async send(statement: Statement): Promise<Reply> {
    // A lost message must not cost the three heartbeats that turn a runner offline, yet a slow network needs longer.
    const timeoutMs = clamp(this.beatMs, 2000, 30_000) * Math.min(this.failures + 1, 4);
    const inFlight = new AbortController();
    this.inFlight = inFlight;
    const timer = setTimeout(
      () => inFlight.abort(new Error(`no answer in ${Math.round(timeoutMs / 1000)} s`)),
      timeoutMs,
    );
    const envelope = { type: 'exchange', version: EXCHANGE_VERSION, id: ++this.lastId, ...this.identity } as const;
    try {
      return await this.transport.exchange({ ...envelope, ...statement }, inFlight.signal);
    } finally {
      clearTimeout(timer);
    }
  }

  private failed(trouble: Trouble, wasPolling: boolean): void {
    if (trouble.kind === 'token' && !this.pace) throw new Error(trouble.message);
    if (trouble.kind === 'token' || trouble.kind === 'name_taken') this.transport.disconnect();
    this.failures++;
    const longestWaitMs = Math.min(MAX_RETRY_MS[trouble.kind === 'exhausted' ? 'exhausted' : 'usual'], this.beatMs);
    this.retryAt = performance.now() + backoffMs(this.failures, longestWaitMs);
    // Sockets drop at every deploy. It is worth a line only if the POST that follows fails too.
    if ((trouble.kind === 'unreachable' && !wasPolling) || this.loggedTroubles.has(trouble.kind)) return;
    this.loggedTroubles.add(trouble.kind);
    this.log.warn(trouble.message);
  }
}
