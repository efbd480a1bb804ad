import { LIMITS } from '../../protocol/limits.ts';
import { cutMiddle, shellWord } from '../../protocol/text.ts';
import { runChild } from '../process/child.ts';
import { scratchFolder } from '../process/orphans.ts';
import { RunningClock } from '../process/running-clock.ts';
import type { Run, TurnContext } from './adapter.ts';
import { ADAPTERS } from './adapters.ts';
import { couldNotStart, failed, overLimit } from './endings.ts';
import { childEnvironment } from './environment.ts';
import { Scratch } from './scratch.ts';
import { Secrets } from './secrets.ts';
import { Transcript } from './transcript.ts';
import type { TurnEnd, TurnListener, TurnRequest, TurnResult } from './turn.ts';

const WARNING_CHARS = 1000;

class Turn implements TurnContext {
  readonly request: TurnRequest;
  readonly listener: TurnListener;
  readonly secrets: Secrets;
  readonly transcript: Transcript;
  readonly scratch: Scratch;
  readonly clock = new RunningClock(() => this.#shielded(() => this.#tick()));
  readonly #stopper = new AbortController();
  readonly #warnings = new Set<string>();
  #run?: Run;
  #activeAt = 0;
  #imposed?: TurnEnd;

  constructor(request: TurnRequest, listener: TurnListener) {
    this.request = request;
    this.listener = listener;
    this.secrets = new Secrets(request.environment);
    this.transcript = new Transcript(listener, this.secrets);
    this.scratch = new Scratch(scratchFolder(request.stateFolder));
  }

  get isCutShort(): boolean {
    return this.#imposed !== undefined;
  }

  warn = (warning: string): void => {
    if (this.#warnings.size < LIMITS.warnings) this.#warnings.add(cutMiddle(this.secrets.mask(warning), WARNING_CHARS));
  };

  active = (): void => {
    this.#activeAt = this.clock.elapsedMs;
  };

  stop = (): void => this.#stopper.abort();

  async result(): Promise<TurnResult> {
    const { request } = this;
    const onAbort = () => this.impose({ result: 'stopped' });
    request.signal.addEventListener('abort', onAbort);
    const end = await this.#toEnd().catch((error) => couldNotStart(ADAPTERS[request.backend].title, request, error));
    request.signal.removeEventListener('abort', onAbort);
    this.clock.stop();
    this.#shielded(() => this.scratch.remove());
    return {
      ...end,
      ...(end.result === 'failed' && { error: cutMiddle(this.secrets.mask(end.error), LIMITS.errorChars) }),
      lastMessage: this.transcript.lastMessage,
      warnings: [...this.#warnings],
      elapsedMs: Math.round(this.clock.elapsedMs),
    };
  }

  async #toEnd(): Promise<TurnEnd & Pick<TurnResult, 'exitCode' | 'usage'>> {
    const { request } = this;
    if (request.signal.aborted) return { result: 'stopped' };
    const run = ADAPTERS[request.backend].prepare(this);
    if ('result' in run) return run;
    this.#run = run;
    const words = [run.command.file, ...run.command.args].map((word) => shellWord(this.secrets.mask(word)));
    request.onStart?.(cutMiddle(words.join(' '), LIMITS.errorChars));
    const exit = await runChild({
      ...run.command,
      folder: request.folder,
      environment: { ...childEnvironment(request), ...run.command.variables },
      stateFolder: request.stateFolder,
      deadlineFile: request.deadlineFile,
      stop: this.#stopper.signal,
      onExit: this.stop,
      onStdout: (text) => this.#shielded(() => run.stdout(text)),
      onStderr: (text) => this.#shielded(() => run.stderr(text)),
    });
    this.#shielded(() => this.transcript.close());
    const end = run.conclude(exit, exit.fenced ? { result: 'stopped' } : this.#imposed);
    // What a CLI exits with when it is cut short says nothing of its work.
    return exit.code === null || this.#imposed ? end : { ...end, exitCode: exit.code };
  }

  #tick(): void {
    const { timeoutMs, usedMs = 0, inactivityMs = Number.POSITIVE_INFINITY, backend } = this.request;
    const { elapsedMs } = this.clock;
    this.#run?.tick?.();
    const limit =
      usedMs + elapsedMs >= timeoutMs ? 'timeout' : elapsedMs - this.#activeAt >= inactivityMs && 'inactivity';
    if (limit) this.impose(overLimit(limit, ADAPTERS[backend].title, this.request, this.transcript.lastActivity));
  }

  /** The first reason to stop is the one that counts, and none counts once the child has exited by itself. */
  impose(end: TurnEnd): void {
    if (this.#stopper.signal.aborted) return;
    this.#imposed = end;
    this.stop();
  }

  /** An error thrown from a stream's or a timer's callback would take down the runner, with all its other jobs. */
  #shielded(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#imposed ??= failed('agent', `The runner could not handle the job's output, and stopped it: ${error}`);
      this.stop();
    }
  }
}

/** Starts a backend once. Never rejects, and resolves only when its whole process tree is gone. */
export const runTurn = (request: TurnRequest, listener: TurnListener): Promise<TurnResult> =>
  new Turn(request, listener).result();
