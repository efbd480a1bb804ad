// A duty that throws may have left half a change, so its cycle is dropped, and begins again without it. The fault is
// stored, for /health and `bifrost doctor` to name, and the duty is tried again after ever longer waits.

import { cutEnd } from '../../protocol/text.ts';
import { causeOf } from '../failure.ts';
import type { Cycle } from './cycle.ts';
import { type Duty, PHASES } from './duty.ts';
import type { Fault } from './schema.ts';
import { saveFaults } from './store.ts';

const RETRY_MS = { first: 1000, most: 300_000 };

/** The duties that a cycle must do without, each with what went wrong. */
export type Blamed = ReadonlyMap<Duty, unknown>;

export class DutyFailed extends Error {
  constructor(readonly blamed: Blamed) {
    super('A duty failed.');
  }
}

function faultOf({ name }: Duty, thrown: unknown, now: number, earlier?: Fault): Fault {
  const { since = now, failures = 0 } = earlier ?? {};
  const error = cutEnd(causeOf(thrown), 500);
  console.error(`[plane] Failed to ${name}: ${error}`);
  // The jitter parts duties that were blamed together, so that the innocent ones are tried alone.
  const wait = Math.min(RETRY_MS.most, RETRY_MS.first * 2 ** failures) * (1 + Math.random() / 2);
  return { duty: name, error, since, failures: failures + 1, retryAt: now + Math.round(wait) };
}

/** Gives the duties that had work, and the faults that remain. */
export async function performDuties(cycle: Cycle, duties: Duty[], before: Fault[], blamed: Blamed) {
  const faults = new Map(before.map((fault) => [fault.duty, fault]));
  const worked = new Set<Duty>();

  async function perform(duty: Duty): Promise<boolean> {
    const fault = faults.get(duty.name);
    if (blamed.has(duty) || (fault && fault.retryAt > cycle.now)) return false;
    try {
      if (fault && !worked.has(duty)) {
        worked.add(duty);
        if (!(await duty.catchUp?.(cycle, fault.since))) faults.delete(duty.name);
      }
      const hadWork = await duty.perform(cycle);
      if (hadWork) worked.add(duty);
      return hadWork;
    } catch (error) {
      throw new DutyFailed(new Map([[duty, error]]));
    }
  }

  for (const phase of PHASES) {
    for (let isSettled = false; !isSettled; ) {
      isSettled = true;
      for (const duty of duties) {
        if (duty.phase === phase && (await perform(duty)) && phase === 'consequences') isSettled = false;
      }
    }
  }
  for (const [duty, error] of blamed) faults.set(duty.name, faultOf(duty, error, cycle.now, faults.get(duty.name)));
  const remaining = duties.flatMap(({ name }) => faults.get(name) ?? []);
  if (blamed.size > 0 || remaining.length !== before.length) cycle.write(saveFaults(cycle.db, remaining));
  return { worked, faults: remaining };
}

/** When a duty next has work, or Infinity. */
export const nextDeadline = (cycle: Cycle, duties: Duty[], faults: Fault[]): number =>
  Math.min(
    ...duties.map(
      (duty) => faults.find((fault) => fault.duty === duty.name)?.retryAt ?? duty.nextAt?.(cycle) ?? Infinity,
    ),
  );
