// The `ctx` that a process is given.
import { check, quoted } from '../../../protocol/fields.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import { StepRequest } from '../../../protocol/runs/exchange.ts';
import type { HookOutcome } from '../../../protocol/runs/hooks.ts';
import type { StepKind } from '../../../protocol/runs/journal.ts';
import type { Approval, FinishedTask, ProcessContext } from '../../../protocol/runs/process.ts';
import { cutMiddle } from '../../../protocol/text.ts';
import { ownFrames, PORTING_ADVICE, StepError } from './failure.ts';
import type { Start, StepResult } from './messages.ts';
import type { Replay } from './replay.ts';

type Method = StepRequest['type'];

/** A value as the journal will have it. This throws for one that JSON cannot hold. */
export const asJson = (value: unknown): unknown => JSON.parse(JSON.stringify(value) ?? 'null');

function failureOf(
  { kind, key, effectId, error = 'It was cancelled.', job, posted }: StepResult,
  site: Error,
): StepError {
  const message = posted ? error : `The ${kind} ${quoted(key)} failed. ${error}`;
  const failure = new StepError(message, key, effectId, job);
  failure.stack = [`StepError: ${message}`, ...ownFrames(site)].join('\n');
  return failure;
}

function finishedTask({ key, job, value = null, posted }: StepResult): FinishedTask {
  if (!job) throw new Error(`The job of the task ${quoted(key)} has been deleted, so the run cannot be replayed.`);
  if (!posted) return { ...job, output: job.output ?? '', value };
  const output = typeof value === 'string' ? value : JSON.stringify(value);
  return { ...job, status: 'done', error: null, errorKind: null, output, lastMessage: output, value };
}

export function createContext(
  { runId, folder }: Start,
  replay: Replay,
  send: (request: StepRequest) => void,
): ProcessContext {
  function ask(type: Method, key: unknown, details: object): string {
    const request = check(StepRequest, asJson({ ...details, type, key, afterSeq: replay.afterSeq }), 'The step');
    if (request.errors) {
      const advice = typeof key === 'string' ? '' : ` ${PORTING_ADVICE}`;
      throw new TypeError(`ctx.${type}(${quoted(key)}): ${request.errors[0]?.message}${advice}`);
    }
    replay.claim(request.value.key);
    send(request.value);
    return request.value.key;
  }

  async function step(type: Exclude<Method, 'log'>, key: unknown, details: object = {}): Promise<StepResult> {
    // After an await, the stack may no longer show the line that asked.
    const site = new Error();
    const kind: StepKind = type === 'sleepUntil' ? 'sleep' : type;
    const result = await replay.resultOf(ask(type, key, details));
    if (result.kind !== kind) {
      throw new Error(`The key ${quoted(key)} is a ${result.kind} in the journal, so this ${kind} needs another.`);
    }
    if (result.status !== 'ok') throw failureOf(result, site);
    return result;
  }

  const context: ProcessContext = {
    runId,
    folder,
    task: async <Value>(key: string, job: unknown, options?: object) =>
      finishedTask(await step('task', key, { ...options, job })) as FinishedTask<Value>,
    breakpoint: async <Value>(key: string, options: object) =>
      ({ approved: true, value: (await step('breakpoint', key, options)).value ?? null }) as Approval<Value>,
    sleep: async (key, ms) => void (await step('sleep', key, { ms })),
    sleepUntil: async (key, time) =>
      void (await step('sleepUntil', key, { time: typeof time === 'number' ? new Date(time) : time })),
    now: async (key) => new Date((await step('now', key)).value as string),
    async hook(key: string, nameOrPayload?: unknown, payload?: unknown) {
      const details =
        typeof nameOrPayload === 'string' ? { name: nameOrPayload, payload } : { name: key, payload: nameOrPayload };
      return (await step('hook', key, details)).value as HookOutcome[];
    },
    log(key, message = key, data) {
      ask('log', key, { message: typeof message === 'string' ? cutMiddle(message, LIMITS.errorChars) : message, data });
    },
  };
  // It is not enumerable, so that a process can still spread or print its context.
  return Object.defineProperty(context, 'parallel', {
    get() {
      throw new TypeError(`There is no ctx.parallel. Use Promise.all. ${PORTING_ADVICE}`);
    },
  });
}
