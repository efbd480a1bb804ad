// The processes that hold the sandbox library: one for each confined command. Each then waits a while for the next,
// since loading the library takes longer than all the rest.
import { PassThrough } from 'node:stream';
import { lineSplitter, Tail } from '../agents/lines.ts';
import type { Environment } from '../agents/turn.ts';
import { runChild } from '../process/child.ts';
import { ownProgram } from '../process/own-program.ts';
import type { Closed, Opened, Opening } from './messages.ts';
import { searchFolders } from './support.ts';

const LINE_CHARS = 10_000_000;
const OUTER_PROXY = /^(https?|no)_proxy$/i;

/** One waits for a night's next job, and the others only briefly. */
const IDLE_MS = { last: 12 * 3600_000, others: 60_000 };

/** With the timer that dismisses each. */
const waiting = new Map<Keeper, NodeJS.Timeout>();

export class Keeper {
  readonly gone: Promise<void>;
  private readonly input = new PassThrough();
  private readonly stderr = new Tail(1000);
  private hear: (line?: string) => void = () => {};
  private isGone = false;

  private constructor(
    private readonly stateFolder: string,
    environment: Environment,
  ) {
    const proxies = Object.entries(environment).filter(([name, value]) => value && OUTER_PROXY.test(name));
    const ended = runChild({
      file: process.execPath,
      args: ownProgram('sandbox-keeper', import.meta.url),
      folder: '/',
      environment: {
        ...Object.fromEntries(proxies),
        PATH: [...searchFolders(environment), '/usr/bin', '/bin'].join(':'),
      },
      stdin: this.input,
      stateFolder,
      stop: new AbortController().signal,
      onExit() {},
      onStdout: lineSplitter(LINE_CHARS, (line) => this.hear(line)).write,
      onStderr: (text) => this.stderr.add(text),
    });
    this.gone = ended
      .catch((error) => this.stderr.add(String(error)))
      .then(() => {
        this.isGone = true;
        this.hear();
      });
  }

  static take(stateFolder: string, environment: Environment): Keeper {
    const keeper = [...waiting.keys()].find((each) => each.stateFolder === stateFolder && !each.isGone);
    keeper?.stopWaiting();
    return keeper ?? new Keeper(stateFolder, environment);
  }

  /** Has one ready for the next command. */
  static prepare(stateFolder: string, environment: Environment): void {
    Keeper.take(stateFolder, environment).wait();
  }

  static async dismissAll(stateFolder: string): Promise<void> {
    await Promise.all([...waiting.keys()].map((keeper) => keeper.stateFolder === stateFolder && keeper.dismiss()));
  }

  /** Gives the shell line that runs the command inside. */
  async open(opening: Opening): Promise<string> {
    const opened = await this.ask<Opened>(opening);
    if (opened && 'wrapped' in opened) return opened.wrapped;
    throw new Error(opened?.error ?? `its proxy ended as it started (${this.stderr.text.trim()}). See bifrost doctor`);
  }

  /** Undefined if the process has died meanwhile. */
  async close(): Promise<Closed | undefined> {
    const closed = await this.ask<Closed>(null);
    if (closed) this.wait();
    return closed;
  }

  private wait(): void {
    const afterAWhile = () => {
      if (waiting.size > 1) this.dismiss();
      else waiting.set(this, setTimeout(() => this.dismiss(), IDLE_MS.last).unref());
    };
    waiting.set(this, setTimeout(afterAWhile, IDLE_MS.others).unref());
  }

  private stopWaiting(): void {
    clearTimeout(waiting.get(this));
    waiting.delete(this);
  }

  private dismiss(): Promise<void> {
    this.stopWaiting();
    this.input.end();
    return this.gone;
  }

  private async ask<Answer>(message: Opening | null): Promise<Answer | undefined> {
    if (this.isGone) return undefined;
    this.input.write(`${JSON.stringify(message)}\n`);
    const line = await new Promise<string | undefined>((resolve) => {
      this.hear = resolve;
    });
    return line === undefined ? undefined : JSON.parse(line);
  }
}
