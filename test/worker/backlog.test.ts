// Dispatch from a backlog that the coordinator's memory has no room for, held against a plain list of the jobs.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KEPT_CHARS } from '../../src/worker/dispatch/waiting-jobs.ts';
import { evictCoordinator, JOBS, ok, session, submit, useEmptyPlane } from './plane.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();

const LARGE_JOBS = 16;
/** A poll can bring fewer jobs than there is room for, while it learns which queues have emptied. */
const MOST_POLLS = 6;

const request = fc.record({
  priority: fc.nat(2),
  labels: fc.constantFrom([], ['a'], ['b'], ['c']),
  payload: fc.record({ prompt: fc.constantFrom('Fix it', 'x'.repeat(5000)) }),
});
const step = fc.record({
  submitted: fc.array(request, { maxLength: 4 }),
  cancelled: fc.option(fc.nat(5), { freq: 2 }),
  runner: fc.nat(1),
  results: fc.array(fc.constantFrom('done', 'done', 'done', 'handed_back'), { maxLength: 3 }),
  cancelMeetsPoll: fc.boolean(),
});

/** Jobs that no runner takes, and that leave room for about seven others. */
async function fillMemory() {
  const prompt = 'x'.repeat(KEPT_CHARS / LARGE_JOBS - 3000);
  for (let count = 0; count < LARGE_JOBS; count++) await submit({ labels: ['nobody'], payload: { prompt } });
}

class Backlog {
  /** Oldest first. */
  jobs = [];

  get pending() {
    const isStarted = (job) => Number(job.runner !== undefined);
    return this.jobs
      .filter(({ status }) => status === 'pending')
      .sort((a, b) => isStarted(b) - isStarted(a) || b.priority - a.priority);
  }

  runningOn(runner) {
    return this.jobs.filter((job) => job.status === 'running' && job.runner === runner);
  }

  nextFor(runner) {
    const { labels, slots } = runner.profile;
    return this.pending
      .filter((job) => (job.runner ?? runner) === runner && job.labels.every((label) => labels.includes(label)))
      .slice(0, slots - this.runningOn(runner).length);
  }

  async submit(requests) {
    if (requests.length === 0) return;
    const { jobs } = await ok('POST', JOBS, requests.map(session));
    this.jobs.push(...jobs.map(({ id, status, priority, labels }) => ({ id, status, priority, labels, lease: 0 })));
  }

  /** Reports the results of the runner's first jobs, and takes new ones until none is due. */
  async work(runner, results, cancelled) {
    const ended = this.runningOn(runner).slice(0, results.length);
    const reports = ended.map(({ id, lease }, place) => ({ jobId: id, lease, outcome: { result: results[place] } }));
    for (const [place, job] of ended.entries()) job.status = results[place] === 'done' ? 'done' : 'pending';

    const [{ start }] = await Promise.all([runner.exchange({ reports }), cancelled && cancel(cancelled)]);
    const wasCancelledFirst = cancelled && !start.some(({ jobId }) => jobId === cancelled.id);
    if (wasCancelledFirst) cancelled.status = 'cancelled';
    this.#started(runner, start);
    if (cancelled) cancelled.status = 'cancelled';

    for (let polls = 0; polls < MOST_POLLS && this.nextFor(runner).length > 0; polls++) {
      this.#started(runner, (await runner.exchange()).start);
    }
    expect(this.nextFor(runner)).toEqual([]);
  }

  #started(runner, assignments) {
    const due = this.nextFor(runner).slice(0, assignments.length);
    expect(assignments).toMatchObject(due.map(({ id, lease }) => ({ jobId: id, lease: lease + 1 })));
    for (const job of due) Object.assign(job, { status: 'running', runner, lease: job.lease + 1 });
  }
}

const cancel = ({ id }) => ok('DELETE', `/jobs/${id}`);

test.each([1, 2, 3])(
  'every job of a backlog that outgrows memory starts once and in its turn: seed %i',
  async (seed) => {
    const runners = [
      await ScriptedRunner.started('small', { slots: 1, labels: ['a', 'c'] }),
      await ScriptedRunner.started('large', { slots: 3, labels: ['b', 'c'] }),
    ];
    await fillMemory();
    const backlog = new Backlog();

    // The first round finds the queues empty, the second as the first has drained them, and the third rebuilds memory.
    for (const round of [0, 1, 2]) {
      for (const [place, each] of fc.sample(step, { seed: 3 * seed + round, numRuns: 25 }).entries()) {
        if (round === 2 && place % 8 === 7) await evictCoordinator();
        await backlog.submit(each.submitted);
        const cancelled = backlog.pending[each.cancelled];
        if (cancelled && !each.cancelMeetsPoll) cancelled.status = (await cancel(cancelled)).status;
        await backlog.work(runners[each.runner], each.results, each.cancelMeetsPoll ? cancelled : undefined);
      }
      while (backlog.jobs.some(({ status }) => status === 'pending' || status === 'running')) {
        for (const runner of runners) await backlog.work(runner, ['done', 'done', 'done']);
      }
    }

    const { jobs } = await ok('GET', `${JOBS}?status=done,cancelled&order=asc&limit=200`);
    expect(jobs).toMatchObject(backlog.jobs.map(({ id, status }) => ({ id, status })));
  },
);
