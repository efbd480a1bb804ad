import type { Forecast, Orders, PlaneMessage } from '../../protocol/exchange.ts';
import type { FleetNews } from '../../protocol/feed.ts';
import type { Job } from '../../protocol/job.ts';
import type { Chunk, StreamEvent } from '../../protocol/output.ts';
import { Looks } from './looks.ts';

const FLUSH_WAIT_MS = 1500;

export type JobState = Extract<StreamEvent, { event: 'status' }>['data'];

/** What the coordinator tells the Worker that serves a job's stream. */
export type FeedMessage =
  | { type: 'output'; lease: number; chunks: Chunk[]; isStored: boolean }
  | { type: 'status'; status: JobState }
  | { type: 'end'; job: Job };

/** Who is on a socket. It is kept in the socket's attachment, and so survives hibernation. */
export type Peer = { tokenId: string; expiresAt?: number } & (
  | { kind: 'runner'; runner: string }
  | { kind: 'viewer'; jobId: string }
  | { kind: 'dashboard' }
);

/** What an admitted runner's socket has in its attachment beside the peer. */
interface Admitted {
  isAdmitted: true;
  exchangedAt: number;
  /** When it was first pushed something since then. */
  pushedAt?: number;
}

const runnerTag = (runner: string) => `runner:${runner}`;
const viewerTag = (jobId: string) => `job:${jobId}`;
const tokenTag = (tokenId: string) => `token:${tokenId}`;

export const peerOn = (socket: WebSocket): Peer => socket.deserializeAttachment();

/** A socket that has gone is no error: whatever was for it is sent again when its peer returns. */
export function send(socket: WebSocket, message: string): void {
  if (socket.readyState === WebSocket.OPEN) socket.send(message);
}

/** The coordinator's hibernating sockets. */
export class Switchboard {
  readonly looks = new Looks();
  readonly #heardAt = new Map<string, number>();
  readonly #awaitingFlush = new Map<string, PromiseWithResolvers<void>>();

  constructor(private readonly state: DurableObjectState) {
    state.setWebSocketAutoResponse(new WebSocketRequestResponsePair('ping', 'pong'));
  }

  accept(peer: Peer): Response {
    const { 0: theirs, 1: ours } = new WebSocketPair();
    const tag =
      peer.kind === 'runner' ? runnerTag(peer.runner) : peer.kind === 'viewer' ? viewerTag(peer.jobId) : peer.kind;
    // A runner's socket is tagged at once, but gets orders only after `admit`.
    this.state.acceptWebSocket(ours, [tag, tokenTag(peer.tokenId)]);
    ours.serializeAttachment(peer);
    return new Response(null, { status: 101, webSocket: theirs });
  }

  /** An exchange has shown that this socket is the runner's, and no namesake's. Its earlier sockets are dead. */
  admit(socket: WebSocket, runner: string): void {
    if (socket.readyState !== WebSocket.OPEN) return;
    if (!isAdmitted(socket)) this.hangUpOnRunner(runner, 'Replaced by a newer connection');
    attach(socket, { isAdmitted: true, exchangedAt: Date.now(), pushedAt: undefined });
  }

  /** Notes a sign of life. Unlike the coordinator's memory, this outlasts a commit that fails. */
  hear(runner: string, at: number): void {
    if (at > this.heardAt(runner)) this.#heardAt.set(runner, at);
  }

  /** 0 if the runner has not been heard since the coordinator woke. */
  heardAt(runner: string): number {
    return this.#heardAt.get(runner) ?? 0;
  }

  /** Hears what a socket has had: the runtime answers pings by itself, and keeps only the time of the last. */
  hearSocket(socket: WebSocket): void {
    const peer = peerOn(socket);
    if (peer.kind !== 'runner' || !isAdmitted(socket)) return;
    const pingedAt = this.state.getWebSocketAutoResponseTimestamp(socket)?.getTime() ?? 0;
    this.hear(peer.runner, Math.max(pingedAt, admitted(socket).exchangedAt));
  }

  /** Hears every socket, and tells when each runner was last heard. */
  listen(): Map<string, number> {
    for (const socket of this.state.getWebSockets()) this.hearSocket(socket);
    return this.#heardAt;
  }

  /** A runner answers any push with an exchange. So an empty one mends the loss of one that was sent by `pushedBy`. */
  remindUnanswered(pushedBy: number): void {
    for (const socket of this.state.getWebSockets()) {
      if (isAdmitted(socket) && (admitted(socket).pushedAt ?? Infinity) <= pushedBy) pushOn(socket, {});
    }
  }

  /** For when orders may have been committed and not pushed. */
  remindAll(): void {
    for (const socket of this.state.getWebSockets()) if (isAdmitted(socket)) pushOn(socket, {});
  }

  isConnected(runner: string): boolean {
    return this.#runnerSocket(runner) !== undefined;
  }

  push(runner: string, orders: Orders): void {
    const socket = this.#runnerSocket(runner);
    if (socket) pushOn(socket, orders);
  }

  forecast(runner: string, forecast: Forecast): void {
    const socket = this.#runnerSocket(runner);
    if (socket) send(socket, JSON.stringify(forecast));
  }

  isWatched(jobId: string): boolean {
    return this.#open(viewerTag(jobId)).length > 0;
  }

  tellViewers(jobId: string, message: FeedMessage): void {
    const sockets = this.#open(viewerTag(jobId));
    if (sockets.length === 0) return;
    const text = JSON.stringify(message);
    for (const socket of sockets) send(socket, text);
  }

  /** The news is gathered only if somebody is there to hear it. */
  tellDashboards(gather: () => FleetNews | undefined): void {
    const sockets = this.#open('dashboard');
    const text = sockets.length > 0 && JSON.stringify(gather());
    if (text) for (const socket of sockets) send(socket, text);
  }

  /** Asks the runner for a job's unstored output, and waits a moment for it to be stored. */
  async flush(runner: string, jobId: string): Promise<void> {
    if (!this.isConnected(runner)) return;
    const waiting = this.#awaitingFlush.get(jobId) ?? Promise.withResolvers();
    this.#awaitingFlush.set(jobId, waiting);
    this.push(runner, { flush: [jobId] });
    const timer = setTimeout(() => this.flushed([jobId]), FLUSH_WAIT_MS);
    await waiting.promise;
    clearTimeout(timer);
  }

  flushed(jobIds: string[]): void {
    for (const jobId of jobIds) {
      this.#awaitingFlush.get(jobId)?.resolve();
      this.#awaitingFlush.delete(jobId);
    }
  }

  hangUpOnRunner(runner: string, reason: string): void {
    this.#runnerSocket(runner)?.close(1000, reason);
  }

  /** Gives the runners that were connected with the token. */
  hangUpOn(tokenId: string): string[] {
    const sockets = this.#open(tokenTag(tokenId));
    for (const socket of sockets) socket.close(1008, 'The token was revoked');
    return sockets.map(peerOn).flatMap((peer) => (peer.kind === 'runner' ? peer.runner : []));
  }

  /** A browser has signed out. The token's other dashboards are still signed in, and connect again. */
  hangUpOnDashboards(tokenId: string): void {
    const sockets = this.#open(tokenTag(tokenId)).filter((socket) => peerOn(socket).kind === 'dashboard');
    for (const socket of sockets) socket.close(1000, 'Signed out');
  }

  /** A socket whose sign-in has ended is closed here, before anything is sent to it. */
  #open(tag: string): WebSocket[] {
    return this.state.getWebSockets(tag).filter((socket) => {
      if (socket.readyState !== WebSocket.OPEN) return false;
      const hasExpired = (peerOn(socket).expiresAt ?? Infinity) <= Date.now();
      if (hasExpired) socket.close(1008, 'The sign-in has ended');
      return !hasExpired;
    });
  }

  #runnerSocket(runner: string): WebSocket | undefined {
    return this.#open(runnerTag(runner)).find(isAdmitted);
  }
}

const admitted = (socket: WebSocket): Admitted => socket.deserializeAttachment();

const isAdmitted = (socket: WebSocket): boolean => admitted(socket).isAdmitted === true;

const attach = (socket: WebSocket, fields: Partial<Admitted>): void =>
  socket.serializeAttachment({ ...socket.deserializeAttachment(), ...fields });

function pushOn(socket: WebSocket, orders: Orders): void {
  if (socket.readyState !== WebSocket.OPEN) return;
  if (admitted(socket).pushedAt === undefined) attach(socket, { pushedAt: Date.now() });
  socket.send(JSON.stringify({ type: 'push', ...orders } satisfies PlaneMessage));
}
