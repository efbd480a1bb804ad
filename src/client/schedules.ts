import type { Job } from '../protocol/job.ts';
import type { Schedule, ScheduleInput } from '../protocol/schedule.ts';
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
    change: (idOrName: string, change: Partial<ScheduleInput>) =>
      transport.json<Schedule>('PATCH', at(idOrName), { body: change, expect: 'cron' }),

    /** Its jobs stay. */
    remove: (idOrName: string) => transport.json<Schedule>('DELETE', at(idOrName), { expect: 'cron' }),

    /** Creates its job now, even if it is paused or its last job is unfinished. */
    run: (idOrName: string) => transport.json<Job>('POST', `${at(idOrName)}/run`, { expect: 'status' }),
  };
}
