// Babysitter's `ctx`, over our own steps. A call that has a key stays ours, so one process can have both forms.
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { inspect } from 'node:util';
import { isPlainObject, quoted } from '../../../../protocol/fields.ts';
import { LIMITS } from '../../../../protocol/limits.ts';
import { DEFAULT_RUNS_DIR, effectIdSource } from '../../../../protocol/runs/names.ts';
import type { ProcessContext } from '../../../../protocol/runs/process.ts';
import { cutEnd, cutMiddle } from '../../../../protocol/text.ts';
import { ownFrames, placedAt } from '../failure.ts';
import type { KeylessStep, Start } from '../messages.ts';
import { failureOf, finishedTask, type Steps } from '../steps.ts';
import { agentTask, fieldsOf } from './agent-task.ts';
import { currentBranch, parallel } from './branches.ts';
import { breakpointRequest, verdictOf } from './breakpoint.ts';
import type { Keys } from './keys.ts';
import { nodeTask, shellTask } from './script-task.ts';
import { type DefinedTask, type Fields, isDefinedTask, sdk } from './sdk.ts';
import type { TaskCall, TaskForm } from './task-form.ts';
import { UNSUPPORTED_CALLS, Unsupported } from './unsupported.ts';

const FORMS = new Map<unknown, (call: TaskCall) => TaskForm | Promise<TaskForm>>([
  ['agent', agentTask],
  ['skill', agentTask],
  ['orchestrator_task', agentTask],
  ['shell', shellTask],
  ['node', nodeTask],
]);

interface Parts {
  start: Start;
  steps: Steps;
  keys: Keys;
  /** Fails the run. */
  fail(error: Error): void;
}

class Keyless {
  readonly runDir: string;
  /** A task from `defineTask` has been called, which tells the form of a call that could have either. */
  hasHadTask = false;
  readonly #withJobs: Set<string>;

  constructor(private readonly parts: Parts) {
    const { folder, runId, runsDir = join(folder, DEFAULT_RUNS_DIR) } = parts.start;
    this.runDir = join(runsDir, runId);
    this.#withJobs = new Set(parts.start.keyless.flatMap(({ key, isReopened }) => (isReopened ? [] : key)));
  }

  artifactsDir(): string {
    const folder = join(this.runDir, 'artifacts');
    if (mkdirSync(this.runDir, { recursive: true })) writeFileSync(join(this.runDir, '.gitignore'), '*\n');
    mkdirSync(folder, { recursive: true });
    return folder;
  }

  /** The journal's time and not the clock's, so that it is the same in every replay. */
  now(): Date {
    return new Date(this.parts.steps.replay.afterTime ?? this.parts.start.startedAt);
  }

  log(...words: unknown[]): void {
    const branch = currentBranch();
    const message = words.map((word) => (typeof word === 'string' ? word : inspect(word))).join(' ');
    const key = `log#${branch.path}#${++branch.logLines}`;
    this.parts.steps.ask('log', key, { message: cutMiddle(message, LIMITS.errorChars) });
  }

  async sleepUntil(time: string | number | Date): Promise<void> {
    const step = await this.stepFor('sleep', time);
    await this.parts.steps.result('sleepUntil', step.key, { ...step, time: new Date(time).toJSON() ?? time });
  }

  /** Takes its fields, a question, or a name and then the fields. */
  breakpoint(first: unknown, more: unknown): Promise<Fields> {
    const isNamed = typeof first === 'string' && 'question' in fieldsOf(more);
    const fields = isNamed ? fieldsOf(more) : isPlainObject(first) ? first : { question: first };
    return this.ask(fields, (question) => this.stepFor(isNamed ? first : 'breakpoint', question));
  }

  private async ask(fields: Fields, stepOf: (question: string) => Promise<KeylessStep>): Promise<Fields> {
    const request = breakpointRequest(fields);
    if (this.parts.start.nonInteractive) {
      this.log('Approved with nobody asked:', request.question);
      return { approved: true, response: 'Approved with nobody asked.' };
    }
    const step = await stepOf(request.question);
    return verdictOf(await this.parts.steps.outcome('breakpoint', step.key, { ...step, ...request }));
  }

  async task(task: DefinedTask, args: unknown, { label }: Fields): Promise<unknown> {
    const { start, steps } = this.parts;
    this.hasHadTask = true;
    const isInParallel = currentBranch().path !== '';
    const step = await this.stepFor(task.id, args);
    const effectId = createHash('sha256').update(effectIdSource(start.runId, step.key)).digest('hex').slice(0, 16);
    const definition = fieldsOf(await task.build(args, this.taskContext(task, step, effectId, label)));
    if (definition.kind === 'breakpoint') {
      return this.ask({ ...definition, ...fieldsOf(definition.breakpoint) }, async () => step);
    }
    const formOf = FORMS.get(definition.kind);
    const kind = definition.kind === undefined ? 'no kind' : `the kind ${quoted(definition.kind)}`;
    if (!formOf) throw new Unsupported(`The task ${quoted(task.id)} has ${kind}, which`);
    const { job, schema, read } = await formOf({
      ...{ id: task.id, definition, args, effectId, isInParallel, folder: start.folder },
      isSandboxed: start.isSandboxed,
      hasJob: this.#withJobs.has(step.key),
    });
    const title = cutEnd(String(definition.title || label || task.id).replace(/\s+/g, ' '), LIMITS.titleChars);
    const result = await steps.outcome('task', step.key, { ...step, job: { ...job, title }, schema });
    if (result.status === 'ok') return result.posted ? result.value : read(finishedTask(result));
    // Processes look for these on the error of a shell task.
    throw Object.assign(failureOf(result), { exitCode: result.job?.exitCode, stdout: result.job?.output });
  }

  private stepFor(name: string, args: unknown): Promise<KeylessStep> {
    return this.parts.keys.next(name, args, currentBranch().path);
  }

  private taskContext({ id: taskId }: DefinedTask, { key }: KeylessStep, effectId: string, label: unknown) {
    const { runDir } = this;
    return {
      ...{ effectId, taskId, invocationKey: key, runId: this.parts.start.runId, label, labels: label ? [label] : [] },
      ...{ runDir, tasksDir: join(runDir, 'tasks'), taskDir: join(runDir, 'tasks', effectId) },
      toTaskRelativePath: (path: string) => posix.join('tasks', effectId, path),
    };
  }
}

export function withBabysitter(keyed: ProcessContext, parts: Parts): ProcessContext {
  const keyless = new Keyless(parts);
  const refused = (error: Unsupported) => {
    parts.fail(error);
    return error;
  };
  /** Whatever `work` throws leads to the line of the process that called it. */
  function located<Result>(work: () => Promise<Result>): Promise<Result> {
    const site = new Error();
    return work().catch((thrown) => {
      const error = thrown instanceof Error && ownFrames(thrown).length === 0 ? placedAt(thrown, site) : thrown;
      throw error instanceof Unsupported ? refused(error) : error;
    });
  }
  const either = (
    name: keyof ProcessContext,
    hasKey: (args: unknown[]) => boolean,
    without: (...args: never[]) => unknown,
  ) => ({
    [name]: (...args: never[]) =>
      hasKey(args) ? Reflect.apply(keyed[name] as () => unknown, keyed, args) : without(...args),
  });
  const context = {
    ...keyed,
    ...either(
      'task',
      ([task, job]) => !isDefinedTask(task) && (!sdk.isImported || 'payload' in fieldsOf(job)),
      (task: unknown, args: unknown, options: unknown) =>
        located(async () => {
          if (!isDefinedTask(task)) throw new Unsupported(`ctx.task(${quoted(task)}), with no task from defineTask,`);
          return keyless.task(task, args, fieldsOf(options));
        }),
    ),
    ...either(
      'breakpoint',
      ([payload, options]) =>
        !isPlainObject(payload) && !keyless.hasHadTask && (!sdk.isImported || 'question' in fieldsOf(options)),
      (payload: unknown, more: unknown) => located(() => keyless.breakpoint(payload, more)),
    ),
    ...either(
      'sleepUntil',
      ([, time]) => time !== undefined && (time instanceof Date || typeof time !== 'object'),
      (time: string) => located(() => keyless.sleepUntil(time)),
    ),
    ...either(
      'now',
      (args) => args.length > 0,
      () => keyless.now(),
    ),
    // `ctx.log('info', 'Started')` could be either.
    ...either(
      'log',
      () => !sdk.isImported && !keyless.hasHadTask,
      (...words) => keyless.log(...words),
    ),
  };
  const refusal = (name: string) => () => {
    throw refused(new Unsupported(`ctx.${name}`));
  };
  // A process may put helpers of its own on its context, under any of these names.
  const replaceable = { writable: true, configurable: true };
  return Object.defineProperties(Object.assign(context, { parallel, runDir: keyless.runDir }), {
    // It is not enumerable, so that a process that spreads its context makes no folder.
    artifactsDir: {
      configurable: true,
      get: () => keyless.artifactsDir(),
      set: (value) => Object.defineProperty(context, 'artifactsDir', { value, enumerable: true, ...replaceable }),
    },
    ...Object.fromEntries(UNSUPPORTED_CALLS.map((name) => [name, { value: refusal(name), ...replaceable }])),
  });
}
