import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canBecome, canBePatched, isFinal, JOB_STATUSES } from '../../src/protocol/job-status.ts';
import {
  call,
  evictCoordinator,
  HOUR,
  history,
  inMs,
  JOBS,
  MINUTE,
  pass,
  patch,
  show,
  submit,
  useEmptyPlane,
  why,
  wipe,
} from './plane.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();

const patchTo = (job, status) =>
  patch(job, { status, retryAt: ['scheduled', 'rate_limited'].includes(status) ? inMs(HOUR) : undefined });

test('PATCH makes exactly the transitions of the table', async () => {
  for (const from of JOB_STATUSES) {
    for (const to of JOB_STATUSES) {
      const job = await submit();
      if (from !== 'pending') await patchTo(job, 'running');
      if (from !== 'pending' && from !== 'running') await patchTo(job, from);
      const { status } = await patchTo(job, to);
      expect([from, to, status, (await show(job)).status]).toEqual(
        canBePatched(from, to) ? [from, to, 200, to] : [from, to, 409, from],
      );
    }
  }
});

const outcomes = [
  { result: 'done' },
  { result: 'crashed' },
  { result: 'handed_back' },
  ...['rate_limit', 'overloaded', 'auth', 'agent'].map((errorKind) => ({ result: 'failed', errorKind })),
];
const slot = fc.nat(2);
const step = fc.oneof(
  fc.record({ act: fc.constant('patch'), job: slot, status: fc.constantFrom(...JOB_STATUSES) }),
  fc.record({ act: fc.constantFrom('cancel', 'resume', 'evict'), job: slot }),
  { weight: 3, arbitrary: fc.record({ act: fc.constant('poll'), runner: fc.nat(1) }) },
  {
    weight: 4,
    arbitrary: fc.record({ act: fc.constant('report'), runner: fc.nat(1), outcome: fc.constantFrom(...outcomes) }),
  },
  fc.record({ act: fc.constant('wait'), ms: fc.constantFrom(MINUTE, 10 * MINUTE, 13 * HOUR) }),
);

test('whatever happens, each history is a gapless path through the table, and each job can be brought to an end', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 25 }), async (steps) => {
      await wipe();
      const runners = [new ScriptedRunner('a'), new ScriptedRunner('b', { slots: 1 })];
      const jobs = [
        await submit(),
        await submit({ portable: true }),
        await submit({ payload: { fallback: [{ backend: 'codex' }] } }),
      ];
      const reportFirst = (runner, outcome) => {
        const [id] = runner.held.keys();
        return id ? runner.report({ id }, { outcome }) : runner.poll();
      };
      for (const { act, status, outcome, ms, ...chosen } of steps) {
        const [job, runner] = [jobs[chosen.job], runners[chosen.runner]];
        const answer = await {
          patch: () => patchTo(job, status),
          cancel: () => call('DELETE', `/jobs/${job.id}`),
          resume: () => call('POST', `${JOBS}/${job.id}/resume`),
          evict: evictCoordinator,
          poll: () => runner.poll(),
          report: () => reportFirst(runner, outcome),
          wait: () => pass(ms),
        }[act]();
        expect(answer?.status ?? 200).toBeLessThan(500);
      }

      // Runners that now do their work finish everything, with nobody else's help.
      const areFinal = async () => (await Promise.all(jobs.map(show))).every((job) => isFinal(job.status));
      for (let round = 0; round < 12 && !(await areFinal()); round++) {
        for (const runner of runners) {
          do await reportFirst(runner, { result: 'done' });
          while (runner.held.size > 0);
        }
        await pass(2 * HOUR);
      }

      for (const job of jobs) {
        const [record, events] = [await show(job), await history(job)];
        expect(isFinal(record.status), (await why(job)).summary).toBe(true);
        expect(record.attempt).toBeLessThanOrEqual(record.maxAttempts);
        expect(events.map(({ seq }) => seq)).toEqual(events.map((_, place) => place + 1));
        expect(events.at(-1)).toMatchObject({ type: 'completion', status: record.status });
        const path = events.map(({ status }) => status).filter((status, place, all) => status !== all[place - 1]);
        expect(
          path.slice(1).every((status, place) => canBecome(path[place], status)),
          path.join(' → '),
        ).toBe(true);
      }
    }),
    { seed: 7, numRuns: 20 },
  );
});
