import { DurableObject } from 'cloudflare:workers';
import type { Look, LookAnswer } from '../../protocol/look.ts';
import type { Env } from '../env.ts';
import { answer, upgrading } from '../failure.ts';
import { Alarm } from './alarm.ts';
import type { Feature } from './feature.ts';
import { Loop } from './loop.ts';
import { type Peer, peerOn, Switchboard } from './switchboard.ts';

/** The plane's one writer, its clock and its switchboard. It stores nothing but its alarm: D1 is the truth. */
export class Engine extends DurableObject<Env> {
  readonly #alarm = new Alarm(this.ctx.storage);
  readonly #loop: Loop;
  #computed: Promise<unknown> = Promise.resolve();

  constructor(state: DurableObjectState, env: Env, features: readonly Feature[]) {
    super(state, env);
    this.#loop = new Loop(env, features, new Switchboard(state), this.#alarm);
  }

  command(name: string, args: unknown[], bytes: number, by?: string | null) {
    const loop = this.#loop;
    for (const { commands, interludes } of loop.features) {
      const [command, interlude] = [commands?.[name], interludes?.[name]];
      if (command) return answer(loop.run((cycle) => command(cycle, ...(args as never)), bytes, by));
      if (interlude) return answer(loop.betweenCycles(() => interlude(loop, ...(args as never))));
    }
    return answer(Promise.reject(upgrading()));
  }

  /** Only the object named `computer` is asked this. It pauses before each, in case it shares a thread with others. */
  compute(name: string, args: unknown[]) {
    const computation = this.#loop.features.find(({ computations }) => computations?.[name])?.computations?.[name];
    this.#computed = answer(this.#computed.then(() => scheduler.wait(1)).then(() => computation?.(...(args as never))));
    return this.#computed;
  }

  flush(runner: string, jobId: string) {
    return this.#loop.switchboard.flush(runner, jobId);
  }

  look(runner: string, look: Look) {
    const { switchboard } = this.#loop;
    switchboard.push(runner, { looks: [look] });
    return switchboard.looks.await(runner, look);
  }

  looked(answer: LookAnswer) {
    this.#loop.switchboard.looks.answer(answer);
  }

  /** Reads its memory, if it has none. */
  async wake() {
    await answer(this.#loop.uncommittedMemory());
  }

  listen() {
    return this.#loop.switchboard.listen();
  }

  hangUpOn(tokenId: string) {
    return this.#loop.switchboard.hangUpOn(tokenId);
  }

  hangUpOnDashboards(tokenId: string) {
    this.#loop.switchboard.hangUpOnDashboards(tokenId);
  }

  /** A cycle with no command performs what is due and sets the alarm anew. One that fails sets it to try again. */
  async tick() {
    this.#alarm.forget();
    await answer(this.#loop.run(() => undefined));
  }

  override alarm() {
    return this.tick();
  }

  /** Opens a socket. Only the Worker can call this, and it has checked the peer. */
  override async fetch(request: Request) {
    const peer: Peer = JSON.parse(new URL(request.url).searchParams.get('peer') ?? '');
    const response = this.#loop.switchboard.accept(peer);
    for (const feature of this.#loop.features) await feature.onSocketOpen?.(peer, this.#loop);
    return response;
  }

  override async webSocketMessage(socket: WebSocket, message: string | ArrayBuffer) {
    if (typeof message !== 'string') return;
    await Promise.all(this.#loop.features.map((feature) => feature.onSocketMessage?.(socket, message, this.#loop)));
  }

  override async webSocketClose(socket: WebSocket) {
    const peer = peerOn(socket);
    this.#loop.switchboard.hearSocket(socket);
    socket.close();
    for (const feature of this.#loop.features) await feature.onSocketClose?.(peer, this.#loop);
  }

  override webSocketError(socket: WebSocket) {
    return this.webSocketClose(socket);
  }
}
