// Asks for a step, and waits for its result.
import { check, quoted } from '../../../protocol/fields.ts';
import { StepRequest } from '../../../protocol/runs/exchange.ts';
import type { StepKind } from '../../../protocol/runs/journal.ts';
import type { FinishedTask } from '../../../protocol/runs/process.ts';
import { placedAt, StepError } from './failure.ts';
import type { StepResult } from './messages.ts';
import type { Replay } from './replay.ts';

type Method = StepRequest['type'];

/** A value as the journal will have it. This throws for one that JSON cannot hold. */
export const asJson = (value: unknown): unknown => JSON.parse(JSON.stringify(value) ?? 'null');

export function failureOf({ kind, key, effectId, error = 'It was cancelled.', job, posted }: StepResult): StepError {
  return new StepError(posted ? error : `The ${kind} ${quoted(key)} failed. ${error}`, key, effectId, job);
}

export function finishedTask({ key, job, value = null, posted }: StepResult): FinishedTask {
  if (!job) throw new Error(`The job of the task ${quoted(key)} has been deleted, so the run cannot be replayed.`);
  if (!posted) return { ...job, output: job.output ?? '', value };
  const output = typeof value === 'string' ? value : JSON.stringify(value);
  return { ...job, status: 'done', error: null, errorKind: null, output, lastMessage: output, value };
}

export class Steps {
  constructor(
    readonly replay: Replay,
    private readonly send: (request: StepRequest) => void,
  ) {}

  ask(type: Method, key: unknown, details: object): string {
    const request = check(StepRequest, asJson({ ...details, type, key, afterSeq: this.replay.afterSeq }), 'The step');
    if (request.errors) throw new TypeError(`ctx.${type}(${quoted(key)}): ${request.errors[0]?.message}`);
    this.replay.claim(request.value.key);
    this.send(request.value);
    return request.value.key;
  }

  /** Gives a failure too. */
  async outcome(type: Exclude<Method, 'log'>, key: unknown, details: object = {}): Promise<StepResult> {
    const kind: StepKind = type === 'sleepUntil' ? 'sleep' : type;
    const result = await this.replay.resultOf(this.ask(type, key, details));
    if (result.kind === kind) return result;
    throw new Error(`The key ${quoted(key)} is a ${result.kind} in the journal, so this ${kind} needs another.`);
  }

  async result(type: Exclude<Method, 'log'>, key: unknown, details?: object): Promise<StepResult> {
    const site = new Error();
    const result = await this.outcome(type, key, details);
    if (result.status !== 'ok') throw placedAt(failureOf(result), site);
    return result;
  }
}
