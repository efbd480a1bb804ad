import { LIMITS } from '../../protocol/limits.ts';
import { cutMiddle, shellWord } from '../../protocol/text.ts';
import { runChild } from '../process/child.ts';
import { scratchFolder } from '../process/orphans.ts';
import { RunningClock } from '../process/running-clock.ts';
import { Enclosure } from '../sandbox/enclosure.ts';
import { adapterOf } from './adapters.ts';
import { agentLaunch } from './agent-launch.ts';
import { couldNotStart, failed, overLimit } from './endings.ts';
import { childEnvironment } from './environment.ts';
import type { Launch, TurnContext } from './launch.ts';
import { Scratch } from './scratch.ts';
import { Secrets } from './secrets.ts';
import { scriptLaunch } from './shell/launch.ts';
import { Transcript } from './transcript.ts';
import type { TurnEnd, TurnListener, TurnRequest, TurnResult } from './turn.ts';

const WARNING_CHARS = 1000;
const MOST_STARTS = 5;

class Turn implements TurnContext {
  readonly request: TurnRequest;
  readonly listener: TurnListener;
  readonly secrets: Secrets;
  readonly transcript: Transcript;
  readonly scratch: Scratch;
  readonly clock = new RunningClock(() => this.#shielded(() => this.#tick()));
  readonly #stopper = new AbortController();
  readonly #warnings = new Set<string>();
  readonly #enclosure?: Enclosure;
  ownHome?: string;
  #launch?: Launch;
  #activeAt = 0;
  #imposed?: TurnEnd;

  constructor(request: TurnRequest, listener: TurnListener) {
    this.request = request;
    this.#enclosure = request.sandbox && new Enclosure({ ...request, sandbox: request.sandbox });
    this.listener = this.#enclosure?.overhearing(listener) ?? listener;
    this.secrets = new Secrets(request.environment);
    this.transcript = new Transcript(this.listener, this.secrets);
    this.scratch = new Scratch(this.#enclosure?.scratch ?? scratchFolder(request.stateFolder));
  }

  get isCutShort(): boolean {
    return this.#imposed !== undefined;
  }

  warn = (warning: string): void => {
    if (this.#warnings.size < LIMITS.warnings) this.#warnings.add(cutMiddle(this.secrets.mask(warning), WARNING_CHARS));
  };

  markActive = (): void => {
    this.#activeAt = this.clock.elapsedMs;
  };

  stop = (): void => this.#stopper.abort();

  async result(): Promise<TurnResult> {
    const { request } = this;
    const onAbort = () => this.cutShort({ result: 'stopped' });
    request.signal.addEventListener('abort', onAbort);
    const end = await this.#toEnd().catch((error) => couldNotStart(request, error));
    request.signal.removeEventListener('abort', onAbort);
    this.clock.stop();
    if (this.#enclosure) await this.#enclosure.close();
    else this.#shielded(() => this.scratch.remove());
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
    this.ownHome = this.#enclosure?.furnish(
      request.backend === 'shell' ? undefined : adapterOf(request).sandboxNeeds(request),
    );
    const launch = request.backend === 'shell' ? scriptLaunch(this) : await agentLaunch(this);
    if ('result' in launch) return launch;
    this.#launch = launch;
    const words = [launch.command.file, ...launch.command.args].map((word) => shellWord(this.secrets.mask(word)));
    request.onStart?.(cutMiddle(words.join(' '), LIMITS.errorChars));
    const placed = this.#enclosure
      ? await this.#enclosure.wrap(launch.command)
      : { environment: { ...childEnvironment(request), ...launch.command.variables } };
    const exit = await runChild({
      ...launch.command,
      ...placed,
      folder: request.folder,
      stateFolder: request.stateFolder,
      deadlineFile: request.deadlineFile,
      stop: this.#stopper.signal,
      onExit: this.stop,
      onStdout: (text) => this.#shielded(() => launch.stdout(text)),
      onStderr: (text) => this.#shielded(() => launch.stderr(text)),
    });
    await launch.drain?.();
    this.#shielded(() => this.transcript.close());
    const end = launch.conclude(exit, exit.fenced ? { result: 'stopped' } : this.#imposed);
    // What a CLI exits with when it is cut short says nothing of its work.
    return exit.code === null || this.#imposed ? end : { ...end, exitCode: exit.code };
  }

  #tick(): void {
    const { timeoutMs, usedMs = 0, inactivityMs = Number.POSITIVE_INFINITY } = this.request;
    const { elapsedMs } = this.clock;
    this.#launch?.tick?.();
    const limit =
      usedMs + elapsedMs >= timeoutMs ? 'timeout' : elapsedMs - this.#activeAt >= inactivityMs && 'inactivity';
    if (limit) this.cutShort(overLimit(limit, this.request, this.transcript.lastActivity));
  }

  /** The first reason to stop is the one that counts, and none counts once the child has exited by itself. */
  cutShort(end: TurnEnd): void {
    if (this.#stopper.signal.aborted || this.#imposed) return;
    this.#imposed = end;
    const cancelled = this.#launch?.cancel?.();
    if (cancelled) cancelled.then(this.stop, this.stop);
    else this.stop();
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

/** One turn of a backend. Never rejects, and resolves only when its whole process tree is gone. */
export async function runTurn(request: TurnRequest, listener: TurnListener): Promise<TurnResult> {
  const { falseStart } = request.backend === 'shell' ? {} : adapterOf(request).wording;
  for (let starts = 1; ; starts++) {
    const turn = await new Turn(request, listener).result();
    if (turn.result !== 'failed' || !falseStart?.test(turn.error) || starts === MOST_STARTS) return turn;
  }
}
