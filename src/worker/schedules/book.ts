import { SCHEDULE_LIMITS } from '../../protocol/schedule.ts';
import type { Write } from '../db/database.ts';
import { type Cycle, type Part, perCycle } from '../engine/cycle.ts';
import { type NamedKind, requireRoomFor, unknownName } from '../names.ts';
import { topicsOf } from '../streams/topics.ts';
import type { ScheduleRow } from './schema.ts';
import { deleteSchedule, saveSchedules, tickTimer } from './store.ts';
export const SCHEDULE: NamedKind = {
  noun: 'schedule',
  listedBy: 'bifrost schedule list',
  most: SCHEDULE_LIMITS.schedules,
};

/** What one cycle has changed of schedules, which D1 does not show until it commits. */
class ScheduleBook implements Part {
  /** Null for one that it has deleted. */
  readonly #changed = new Map<string, ScheduleRow | null>();

  constructor(private readonly cycle: Cycle) {}

  get #saved(): ScheduleRow[] {
    return [...this.#changed.values()].filter((row) => row !== null);
  }

  current(id: string, stored: ScheduleRow | undefined): ScheduleRow | undefined {
    return this.#changed.has(id) ? (this.#changed.get(id) ?? undefined) : stored;
  }

  existing(id: string, stored: ScheduleRow | undefined): ScheduleRow {
    const schedule = this.current(id, stored);
    if (!schedule) throw unknownName(SCHEDULE, id);
    return schedule;
  }

  requireRoom(schedule: ScheduleRow, stored: Pick<ScheduleRow, 'id' | 'name'>[]): void {
    requireRoomFor(SCHEDULE, schedule, [...stored.filter(({ id }) => !this.#changed.has(id)), ...this.#saved]);
  }

  save(schedule: ScheduleRow): void {
    this.#changed.set(schedule.id, schedule);
    tickTimer.dueBy(this.cycle, schedule.nextAt);
    topicsOf(this.cycle).add('schedules');
  }

  remove(id: string): void {
    this.#changed.set(id, null);
    this.cycle.write(deleteSchedule(this.cycle.db, id));
    topicsOf(this.cycle).add('schedules');
  }

  writes(): Write[] {
    return saveSchedules(this.cycle.db, this.#saved);
  }
}

export const schedulesOf = perCycle((cycle) => new ScheduleBook(cycle));
