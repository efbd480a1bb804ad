// The `ctx` of a process whose steps have keys.
import { LIMITS } from '../../../protocol/limits.ts';
import type { HookOutcome } from '../../../protocol/runs/hooks.ts';
import type { Approval, FinishedTask, ProcessContext } from '../../../protocol/runs/process.ts';
import { cutMiddle } from '../../../protocol/text.ts';
import type { Start } from './messages.ts';
import { finishedTask, type Steps } from './steps.ts';

export function keyedContext({ runId, folder }: Start, steps: Steps): ProcessContext {
  return {
    runId,
    folder,
    task: async <Value>(key: string, job: unknown, options?: object) =>
      finishedTask(await steps.result('task', key, { ...options, job })) as FinishedTask<Value>,
    breakpoint: async <Value>(key: string, options: object) =>
      ({ approved: true, value: (await steps.result('breakpoint', key, options)).value ?? null }) as Approval<Value>,
    sleep: async (key, ms) => void (await steps.result('sleep', key, { ms })),
    sleepUntil: async (key, time) =>
      void (await steps.result('sleepUntil', key, { time: typeof time === 'number' ? new Date(time) : time })),
    now: async (key) => new Date((await steps.result('now', key)).value as string),
    async hook(key: string, nameOrPayload?: unknown, payload?: unknown) {
      const details =
        typeof nameOrPayload === 'string' ? { name: nameOrPayload, payload } : { name: key, payload: nameOrPayload };
      return (await steps.result('hook', key, details)).value as HookOutcome[];
    },
    log(key, message = key, data) {
      steps.ask('log', key, {
        message: typeof message === 'string' ? cutMiddle(message, LIMITS.errorChars) : message,
        data,
      });
    },
  };
}
