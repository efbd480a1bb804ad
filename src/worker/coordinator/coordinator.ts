import { DurableObject } from 'cloudflare:workers';
import type { Backend } from '../../protocol/backends.ts';
import type { Exchange } from '../../protocol/exchange.ts';
import type { JobPatch } from '../../protocol/job.ts';
import type { JobRequest, ResumeRequest, RetryRequest } from '../../protocol/job-request.ts';
import type { Settings } from '../../protocol/plane-settings.ts';
import type { Heartbeat } from '../../protocol/runner.ts';
import type { Caller } from '../caller.ts';
import type { Env } from '../env.ts';
import { answer } from '../failure.ts';
import { Alarm } from './alarm.ts';
import { exchange } from './exchange.ts';
import { patchJob } from './patch.ts';
import { forget, heartbeat, release } from './presence.ts';
import { changeSettings } from './settings.ts';
import { connect, receive } from './sockets.ts';
import { cancelJob, resumeJob, retryJob } from './steering.ts';
import { type Idempotency, submit } from './submit.ts';
import { Switchboard } from './switchboard.ts';
import type { Turn } from './turn.ts';
import { TurnLoop } from './turn-loop.ts';

/** The plane's one writer, its clock and its switchboard. It stores nothing but its alarm: D1 is the truth. */
export class Coordinator extends DurableObject<Env> {
  readonly #alarm = new Alarm(this.ctx.storage);
  readonly #switchboard = new Switchboard(this.ctx);
  readonly #turns = new TurnLoop(this.env, this.#switchboard, this.#alarm);

  submit(requests: JobRequest[], bytes: number, idempotency?: Idempotency) {
    return this.#run((turn) => submit(turn, requests, idempotency), bytes);
  }

  patch(caller: Caller, id: string, patch: JobPatch) {
    return this.#run((turn) => patchJob(turn, caller, id, patch), patch.output?.length);
  }

  cancel(id: string) {
    return this.#run((turn) => cancelJob(turn, id));
  }

  resume(id: string, request: ResumeRequest, idempotency?: Idempotency) {
    return this.#run((turn) => resumeJob(turn, id, request, idempotency), request.prompt?.length);
  }

  retry(id: string, request: RetryRequest, idempotency?: Idempotency) {
    return this.#run((turn) => retryJob(turn, id, request, idempotency));
  }

  heartbeat(runner: string, declared: Heartbeat) {
    return this.#run((turn) => heartbeat(turn, runner, declared));
  }

  exchange(message: Exchange, bytes: number) {
    return this.#run((turn) => exchange(turn, this.#switchboard, message), bytes);
  }

  release(runner: string, backend?: Backend) {
    return this.#run((turn) => release(turn, runner, backend));
  }

  forget(runner: string) {
    return this.#run((turn) => forget(turn, runner));
  }

  changeSettings(named: string[], values: Settings) {
    return this.#run((turn) => changeSettings(turn, named, values));
  }

  flush(runner: string, jobId: string) {
    return this.#switchboard.flush(runner, jobId);
  }

  hangUpOn(tokenId: string) {
    this.#switchboard.hangUpOn(tokenId);
  }

  /** A turn with no command performs what is due and sets the alarm anew. One that fails sets it to try again. */
  async tick() {
    this.#alarm.forget();
    await this.#run(() => undefined);
  }

  override alarm() {
    return this.tick();
  }

  /** Opens a socket. Only the Worker can call this, and it has checked the peer. */
  override fetch(request: Request) {
    return connect(JSON.parse(new URL(request.url).searchParams.get('peer') ?? ''), this.#turns, this.#switchboard);
  }

  override async webSocketMessage(socket: WebSocket, message: string | ArrayBuffer) {
    if (typeof message === 'string') await receive(socket, message, this.#turns, this.#switchboard);
  }

  override webSocketClose(socket: WebSocket) {
    socket.close();
  }

  #run<Value>(command: (turn: Turn) => Value | Promise<Value>, bytes?: number) {
    return answer(this.#turns.run(command, bytes));
  }
}
