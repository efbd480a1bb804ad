import { expect, test } from 'vitest';
import { PlaneClock } from '../../src/runner/clock.ts';
import { recordingLog } from './scratch.ts';

const HOUR = 3_600_000;

test("a wrong clock follows the plane's, with one warning", () => {
  const log = recordingLog();
  const clock = new PlaneClock(log);
  for (let reply = 0; reply < 3; reply++) clock.observe(Date.now() + 2.5 * HOUR, Date.now());
  expect((clock.now() - Date.now()) / HOUR).toBeCloseTo(2.5, 1);
  expect(log.lines).toEqual([expect.stringMatching(/clock is 2h \d+m behind the plane's/)]);
});

test('a reply that is read after a long sleep does not set the clock back', () => {
  const log = recordingLog();
  const clock = new PlaneClock(log);
  clock.observe(Date.now() - HOUR + 50, Date.now() - HOUR);
  expect((clock.now() - Date.now()) / HOUR).toBeCloseTo(0, 1);
  expect(log.lines).toEqual([]);
});
