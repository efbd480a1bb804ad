import fc from 'fast-check';
import { expect, test } from 'vitest';
import { byPlace } from '../../src/worker/dispatch/placement.ts';
import { frontOf, WaitingJobs } from '../../src/worker/dispatch/waiting-jobs.ts';

const ROOM_FOR_FOUR = 8100;

test('whatever is filed, memory stays within its room and holds an unbroken front of each queue', () => {
  const change = fc.record({
    seq: fc.integer({ min: 1, max: 12 }),
    rank: fc.nat(2),
    queue: fc.constantFrom('{"a":1}', '{"b":1}', null),
  });
  fc.assert(
    fc.property(fc.array(change, { maxLength: 60, size: 'max' }), (changes) => {
      const waiting = new WaitingJobs([], ROOM_FOR_FOUR);
      const stored = new Map();
      for (const fields of changes) {
        const job = stored.get(fields.seq) ?? { id: `${fields.seq}`, payload: { prompt: 'x' }, inputs: [] };
        stored.set(fields.seq, Object.assign(job, fields));
        waiting.file(job);

        const pending = [...stored.values()].filter(({ queue }) => queue !== null).sort(byPlace);
        for (const each of pending) expect(byPlace(frontOf(waiting.queues.get(each.queue)), each)).toBeLessThan(1);
        for (const { key, kept, keptThrough } of waiting.queues.values()) {
          const isKept = (each) => each.queue === key && (!keptThrough || byPlace(each, keptThrough) <= 0);
          expect(kept.map((entry) => entry.job)).toEqual(pending.filter(isKept));
        }
        expect([...stored.values()].filter(({ id }) => waiting.job(id)).length).toBeLessThanOrEqual(4);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});
