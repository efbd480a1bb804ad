import type { DeliveredEvent } from '../../protocol/run-exchange.ts';
import type { HookName } from '../../protocol/run-hooks.ts';

export type Firing = [name: HookName, payload: Record<string, unknown> & { status: string }];

/** The hooks that an event of the journal fires, each with its payload. The field names are Babysitter's. */
export function firingsFor(event: DeliveredEvent, runCreatedAt: number): Firing[] {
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
