import type { Why } from '../protocol/job.ts';
import { LIMITS } from '../protocol/limits.ts';
import type {
  IterateRequest,
  JournalFilter,
  RunDetail,
  RunFilter,
  RunPage,
  RunRequest,
  RunVerdict,
  Task,
  TaskDetail,
  TaskFilter,
  TaskPage,
  TaskResult,
} from '../protocol/runs/api.ts';
import type { JournalPage, RunEvent } from '../protocol/runs/journal.ts';
import { type CreateOptions, keyed } from './jobs.ts';
import { segment, type Transport } from './transport.ts';

const RUNS = '/api/runs';

/** A run's id may be a unique prefix. A step is named by its `effectId` or its key. */
export function runsAt(transport: Transport) {
  const at = (id: string, part = '') => `${RUNS}/${segment(id)}${part}`;
  const taskAt = (id: string, step: string, part = '') => at(id, `/tasks/${segment(step)}${part}`);
  const eventPage = (id: string, filter: JournalFilter = {}) =>
    transport.json<JournalPage>('GET', at(id, '/events'), { query: filter, expect: 'events' });

  return {
    create: (request: RunRequest, options?: CreateOptions) =>
      transport.json<RunDetail>('POST', RUNS, { ...keyed(request, options), expect: 'runId' }),

    get: (id: string) => transport.json<RunDetail>('GET', at(id), { expect: 'runId' }),

    page: (filter: RunFilter = {}) => transport.json<RunPage>('GET', RUNS, { query: filter, expect: 'runs' }),

    why: (id: string) => transport.json<Why>('GET', at(id, '/why'), { expect: 'summary' }),

    eventPage,

    /** The whole journal, or its first `limit` events in that order. */
    async events(id: string, { order, cursor, limit = Infinity }: JournalFilter = {}): Promise<RunEvent[]> {
      const events: RunEvent[] = [];
      while (events.length < limit) {
        const wanted = Math.min(limit - events.length, LIMITS.pageEvents);
        const page = await eventPage(id, { order, cursor: events.at(-1)?.seq ?? cursor, limit: wanted });
        events.push(...page.events);
        if (!page.nextCursor) break;
      }
      return events;
    },

    /** Every step, in the order in which they were first asked for. */
    async tasks(id: string, { status }: Pick<TaskFilter, 'status'> = {}): Promise<Task[]> {
      const tasks: Task[] = [];
      let cursor: string | undefined;
      do {
        const query = { status, cursor };
        const page = await transport.json<TaskPage>('GET', at(id, '/tasks'), { query, expect: 'tasks' });
        tasks.push(...page.tasks);
        cursor = page.nextCursor ?? undefined;
      } while (cursor);
      return tasks;
    },

    task: (id: string, step: string) => transport.json<TaskDetail>('GET', taskAt(id, step), { expect: 'effectId' }),

    /** Gives a pending step its result. `ok` approves a breakpoint, and `error` rejects it. */
    post: (id: string, step: string, result: TaskResult) =>
      transport.json<Task>('POST', taskAt(id, step, '/result'), { body: result, repeatable: true, expect: 'effectId' }),

    /** Takes a failed or paused run on. */
    iterate: (id: string, request: IterateRequest = {}) =>
      transport.json<RunDetail>('POST', at(id, '/iterate'), { body: request, expect: 'runId' }),

    cancel: (id: string) => transport.json<RunDetail>('DELETE', at(id), { repeatable: true, expect: 'runId' }),

    verify: (id: string) => transport.json<RunVerdict>('GET', at(id, '/verify'), { expect: 'ok' }),

    /** Writes the run's state afresh from its journal. */
    rebuild: (id: string) =>
      transport.json<RunDetail>('POST', at(id, '/rebuild'), { repeatable: true, expect: 'runId' }),
  };
}
