import type { DeliveredEvent, RunOrder } from '../../protocol/runs/exchange.ts';
import type { HookName, HookOutcome } from '../../protocol/runs/hooks.ts';
import { misplacedHooks } from './hook-discovery.ts';
import { fireHook, type HookSetting, hookPlaces, skipped } from './hook-firing.ts';
import type { Hosting } from './host.ts';
import { folderFault } from './places.ts';

interface Listener {
  hooked(outcome: HookOutcome): void;
  /** Nothing is left in the queue. */
  drained(): void;
}

/** Fires one run's hooks one at a time, in the order of what they tell of. */
export class HookQueue {
  /** Hooks have fired for the events up to this one. After a crash they fire again from what the plane has of this. */
  hookedSeq: number;
  #last: Promise<void> = Promise.resolve();
  #length = 0;
  readonly #stopper = new AbortController();
  readonly #hasFolder: boolean;

  constructor(
    private readonly order: RunOrder,
    private readonly hosting: Hosting,
    private readonly listener: Listener,
  ) {
    this.hookedSeq = order.hookedSeq;
    this.#hasFolder = !folderFault(order.folder, hosting.owner);
  }

  get isEmpty(): boolean {
    return this.#length === 0;
  }

  /** Does the work once all before it is done. */
  add(work: () => void | Promise<void>): void {
    this.#length += 1;
    this.#last = this.#last.then(async () => {
      if (!this.#stopper.signal.aborted) await work();
      if (--this.#length === 0) this.listener.drained();
    });
  }

  addEvent(event: DeliveredEvent): void {
    if (event.seq <= this.hookedSeq) return;
    if (event.type === 'RUN_CREATED' && this.#hasFolder) {
      for (const found of misplacedHooks(hookPlaces(this.#setting))) this.listener.hooked(skipped(found));
    }
    for (const firing of firingsFor(event, this.order.createdAt)) this.addFiring(firing);
    this.add(() => {
      this.hookedSeq = event.seq;
    });
  }

  addFiring([name, payload]: Firing): void {
    this.add(async () => {
      for (const outcome of await this.fire(name, payload)) this.listener.hooked(outcome);
    });
  }

  async fire(name: HookName, payload: object): Promise<HookOutcome[]> {
    const { runId, processId } = this.order;
    const whole = { status: 'running', ...payload, runId, processId };
    return this.#hasFolder ? fireHook(name, whole, this.#setting) : [];
  }

  /** Resolves once no hook is running. */
  stop(): Promise<void> {
    this.#stopper.abort();
    return this.#last;
  }

  get #setting(): HookSetting {
    const { owner, stateFolder } = this.hosting;
    const { home, environment, settings } = owner;
    return {
      folder: this.order.folder,
      home,
      environment,
      seconds: settings.hookSeconds,
      stateFolder,
      stop: this.#stopper.signal,
    };
  }
}

type Firing = [name: HookName, payload: Record<string, unknown> & { status: string }];

/** The hooks that an event of the journal fires, each with its payload. The field names are Babysitter's. */
function firingsFor(event: DeliveredEvent, runCreatedAt: number): Firing[] {
  const { type, data, job } = event;
  const duration = Date.parse(event.at) - runCreatedAt;
  switch (type) {
    case 'RUN_CREATED':
      return [['on-run-start', { status: 'running', entry: data.entry, inputs: data.inputs }]];
    case 'RUN_COMPLETED':
      return [['on-run-complete', { status: 'completed', output: data.output, duration }]];
    case 'RUN_FAILED':
      return [['on-run-fail', { status: 'failed', error: data.error, duration }]];
    case 'EFFECT_REQUESTED': {
      const { effectId, key, kind, title, jobId } = data;
      const step = { status: 'pending', effectId, key, kind };
      const dispatch: Firing = ['on-step-dispatch', { ...step, stepId: key, action: kind }];
      if (kind === 'task') return [dispatch, ['on-task-start', { ...step, taskId: key, label: title, jobId }]];
      if (kind === 'breakpoint')
        return [dispatch, ['on-breakpoint', { ...step, question: title, context: data.inputs }]];
      return kind === 'sleep' ? [dispatch] : [];
    }
    case 'EFFECT_RESOLVED': {
      const { effectId, key, kind, status, jobId, value, error, durationMs } = data;
      const result = { value, output: job?.output, exitCode: job?.exitCode };
      const payload = { status, effectId, key, kind, taskId: key, jobId, result, error, duration: durationMs };
      return kind === 'task' ? [['on-task-complete', payload]] : [];
    }
    default:
      return [];
  }
}
