import type { Job } from '../protocol/job.ts';
import type { Schedule, ScheduleChangeInput, ScheduleInput } from '../protocol/schedule.ts';
import { type CreateOptions, keyed } from './jobs.ts';
import { segment, type Transport } from './transport.ts';

const SCHEDULES = '/api/schedules';

export function schedulesAt(transport: Transport) {
  const at = (idOrName: string) => `${SCHEDULES}/${segment(idOrName)}`;
  return {
    list: async () =>
      (await transport.json<{ schedules: Schedule[] }>('GET', SCHEDULES, { expect: 'schedules' })).schedules,

    get: (idOrName: string) => transport.json<Schedule>('GET', at(idOrName), { expect: 'cron' }),

    create: (request: ScheduleInput) => transport.json<Schedule>('POST', SCHEDULES, { body: request, expect: 'cron' }),

    /** Also pauses and resumes it, with `paused`. */
    change: (idOrName: string, change: ScheduleChangeInput) =>
      transport.json<Schedule>('PATCH', at(idOrName), { body: change, expect: 'cron' }),

    /** Its jobs stay. */
    remove: (idOrName: string) => transport.json<Schedule>('DELETE', at(idOrName), { expect: 'cron' }),

    /** Creates its job now, even if it is paused or its last job is unfinished. */
    run: (idOrName: string, options?: CreateOptions) =>
      transport.json<Job>('POST', `${at(idOrName)}/run`, {
        headers: keyed(undefined, options).headers,
        expect: 'status',
      }),
  };
}
