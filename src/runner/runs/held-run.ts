// One run under one lease. Nothing here is on disk: whatever is lost with the runner, a replay asks for again.
import type { DeliveredEvent, ProcessMessage, RunOrder, RunUpdate, StepRequest } from '../../protocol/runs/exchange.ts';
import type { EventData } from '../../protocol/runs/journal.ts';
import { jsonBytes } from '../../protocol/text.ts';
import { errorMessage } from '../errors.ts';
import { HookQueue } from './hook-queue.ts';
import type { Hosting } from './host.ts';
import { KeylessSteps } from './keyless-steps.ts';
import { LoadedProcess } from './loaded-process.ts';
import { entryFault, folderFault, runsDirFault } from './places.ts';
import type { FromProcess, StepResult } from './process/messages.ts';

const MESSAGES_AT_ONCE = 200;

/** `resting` is a process that was unloaded in a long wait. `over` is for good, under this lease. */
type Phase = 'due' | 'loading' | 'started' | 'resting' | 'over';

export class HeldRun {
  #phase: Phase;
  #process?: LoadedProcess;
  #idleTimer?: NodeJS.Timeout;
  /** Set from on-iteration-start until on-iteration-end. */
  #iteration?: number;
  readonly #hooks: HookQueue;

  #seen: number;
  #head: number;
  #created?: EventData['RUN_CREATED'];
  #startedAt = '';
  readonly #keyless = new KeylessSteps();
  readonly #asked = new Set<string>();
  readonly #results = new Map<string, StepResult>();

  /** Messages that the plane has not taken, after the `#taken` that it has. */
  readonly #outbox: ProcessMessage[] = [];
  #taken = 0;
  #isReleasing = false;

  constructor(
    readonly order: RunOrder,
    private readonly hosting: Hosting,
  ) {
    this.#phase = order.needsProcess ? 'due' : 'over';
    this.#seen = order.needsProcess ? 0 : order.hookedSeq;
    this.#head = order.head;
    this.#hooks = new HookQueue(order, hosting, {
      hooked: (outcome) => this.#tellPlane({ type: 'hooked', outcome }),
      drained: () => this.#advance(),
    });
  }

  get hasNews(): boolean {
    return this.#outbox.length > 0 || this.#seen < this.#head || this.#isReleasing;
  }

  /** Its messages take about `room` bytes at most. */
  update(room: number): { update: RunUpdate; bytes: number } {
    const messages: ProcessMessage[] = [];
    let bytes = 0;
    for (const message of this.#outbox.slice(0, MESSAGES_AT_ONCE)) {
      if (bytes >= room) break;
      messages.push(message);
      bytes += jsonBytes(message);
    }
    const { runId, lease } = this.order;
    const hookedSeq = messages.length === this.#outbox.length ? this.#hooks.hookedSeq : undefined;
    const update = {
      runId,
      lease,
      seen: this.#seen,
      hookedSeq,
      offset: this.#taken,
      messages,
      release: this.#isReleasing,
    };
    return { update, bytes };
  }

  takeOrder({ needsProcess, taken, head, events }: RunOrder): void {
    if (this.#isReleasing) return;
    // First, so that no process is told of a rejection.
    if (!needsProcess && this.#phase !== 'over') this.#unload('over', 'failed');
    this.#taken += this.#outbox.splice(0, Math.max(0, taken - this.#taken)).length;
    this.#head = Math.max(this.#head, head);
    const seenBefore = this.#seen;
    for (const event of events) if (event.seq === this.#seen + 1) this.#takeEvent(event);
    // The run is not given back before its files are current.
    if (this.order.runsDir && this.#seen > seenBefore) this.#hooks.add(() => this.hosting.folders.update(this.order));
    this.#advance();
  }

  unloadIfIdle(): void {
    if (!this.#idleTimer) return;
    this.#unload('resting', 'waiting');
    this.#advance();
  }

  /** Resolves once nothing of it runs. */
  async drop(): Promise<void> {
    this.#phase = 'over';
    clearTimeout(this.#idleTimer);
    await Promise.all([this.#process?.end(), this.#hooks.stop()]);
  }

  #tellPlane(message: ProcessMessage): void {
    this.#outbox.push(message);
    this.hosting.changed();
  }

  #takeEvent(event: DeliveredEvent): void {
    const { type, data, seq, at, job } = event;
    this.#seen = seq;
    this.#hooks.addEvent(event);
    this.#keyless.take(event);
    if (type === 'RUN_CREATED') this.#created = data;
    if (type === 'PROCESS_LOADED') this.#startedAt ||= at;
    if (type === 'EFFECT_REQUESTED' || type === 'PROCESS_LOG') this.#asked.add(data.key);
    if (type === 'PROCESS_LOADED' && this.#phase === 'loading') this.#start(data.iteration);
    if (type === 'EFFECT_RESOLVED') this.#deliver({ ...data, seq, at, job });
    for (const { key } of type === 'RUN_RESUMED' ? data.reopened : []) {
      this.#asked.delete(key);
      this.#results.delete(key);
    }
  }

  #deliver(result: StepResult): void {
    this.#results.set(result.key, result);
    if (this.#phase === 'resting') this.#phase = 'due';
    if (this.#phase !== 'started') return;
    this.#stopIdling();
    this.#process?.tell({ type: 'result', result });
  }

  #advance(): void {
    const isCaughtUp = this.#seen >= this.#head && this.#outbox.length === 0 && this.#hooks.isEmpty;
    if (isCaughtUp && this.#phase === 'due') this.#load();
    else if (isCaughtUp && (this.#phase === 'resting' || this.#phase === 'over')) this.#isReleasing = true;
    this.hosting.changed();
  }

  #load(): void {
    const { order, hosting } = this;
    this.#phase = 'loading';
    const { owner } = hosting;
    const fault = entryFault(order.entry, owner) ?? folderFault(order.folder, owner) ?? runsDirFault(order, owner);
    try {
      if (fault) this.#takeFromProcess(fault);
      else this.#process = new LoadedProcess(order, hosting, (message) => this.#takeFromProcess(message));
    } catch (error) {
      this.#takeFromProcess({ type: 'crashed', error: `The runner could not start it: ${errorMessage(error)}` });
    }
  }

  #start(iteration: number): void {
    this.#iteration = iteration;
    this.#hooks.addFiring(['on-iteration-start', { status: 'running', iteration }]);
    this.#hooks.add(() => {
      if (this.#phase !== 'loading') return;
      this.#phase = 'started';
      for (const result of this.#results.values()) this.#process?.tell({ type: 'result', result });
      const { runId, folder, runsDir } = this.order;
      const { inputs, nonInteractive, tasks } = this.#created ?? {};
      const start = { runId, folder, runsDir, inputs, nonInteractive, isSandboxed: Boolean(tasks?.sandbox) };
      this.#process?.tell({ type: 'start', ...start, keyless: this.#keyless.all, startedAt: this.#startedAt });
    });
  }

  #takeFromProcess(message: FromProcess): void {
    if ('key' in message) this.#requestStep(message);
    else if (message.type === 'loaded') this.#tellPlane(message);
    else if (message.type === 'idle') this.#startIdling(message.messagesReceived);
    else {
      this.#unload('over', message.type === 'completed' ? 'completed' : 'failed');
      this.#hooks.add(() => this.#tellPlane(message));
    }
  }

  #requestStep(request: StepRequest): void {
    if (this.#asked.has(request.key)) return;
    this.#asked.add(request.key);
    if (request.type !== 'hook') this.#tellPlane(request);
    else
      this.#hooks.add(async () =>
        this.#tellPlane({ ...request, outcomes: await this.#hooks.fire(request.name, request.payload ?? {}) }),
      );
  }

  #startIdling(messagesReceived: number): void {
    if (messagesReceived !== this.#process?.messagesSent) return;
    this.#idleTimer ??= setTimeout(() => this.unloadIfIdle(), this.hosting.owner.settings.runIdleSeconds * 1000);
    this.hosting.changed();
  }

  #stopIdling(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = undefined;
  }

  #unload(phase: Phase, status: string): void {
    const iteration = this.#iteration;
    const ending = this.#process?.end();
    this.#phase = phase;
    this.#iteration = undefined;
    this.#stopIdling();
    this.#hooks.add(() => ending);
    if (iteration !== undefined) this.#hooks.addFiring(['on-iteration-end', { status, iteration }]);
  }
}
