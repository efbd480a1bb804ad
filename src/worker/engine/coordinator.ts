import { DurableObject } from 'cloudflare:workers';
import { archiveCommands } from '../archive/commands.ts';
import type { Database } from '../db/database.ts';
import { connect, receive } from '../dispatch/socket.ts';
import type { Env } from '../env.ts';
import { answer } from '../failure.ts';
import { Alarm } from './alarm.ts';
import { COMMANDS, type CommandName } from './commands.ts';
import type { Turn } from './cycle.ts';
import { TurnLoop } from './loop.ts';
import { Switchboard } from './switchboard.ts';

/** The plane's one writer, its clock and its switchboard. It stores nothing but its alarm: D1 is the truth. */
export class Coordinator extends DurableObject<Env> {
  readonly #alarm = new Alarm(this.ctx.storage);
  readonly #switchboard = new Switchboard(this.ctx);
  readonly #turns = new TurnLoop(this.env, this.#switchboard, this.#alarm);

  command(name: CommandName, args: unknown[], bytes: number) {
    const command = COMMANDS[name] as (on: Turn | Database, ...args: unknown[]) => Promise<unknown>;
    if (name in archiveCommands) return answer(this.#turns.alone((db) => command(db, ...args)));
    return answer(this.#turns.run((turn) => command(turn, ...args), bytes));
  }

  flush(runner: string, jobId: string) {
    return this.#switchboard.flush(runner, jobId);
  }

  hangUpOn(tokenId: string) {
    this.#switchboard.hangUpOn(tokenId);
  }

  hangUpOnDashboards(tokenId: string) {
    this.#switchboard.hangUpOnDashboards(tokenId);
  }

  /** A turn with no command performs what is due and sets the alarm anew. One that fails sets it to try again. */
  async tick() {
    this.#alarm.forget();
    await answer(this.#turns.run(() => undefined));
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
}
