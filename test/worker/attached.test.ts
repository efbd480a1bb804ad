import { expect, test } from 'vitest';
import { HOUR, history, show, useEmptyPlane, why } from './plane.ts';
import { ScriptedRunner } from './scripted-runner.ts';
import { startedOn } from './talk/talking.ts';

useEmptyPlane();

const claimOn = ({ id }) => ({ attached: [{ jobId: id, by: 'ada', isInside: false }] });

test('a job that waits out a limit gets a lease for a person, from its own runner alone, and then waits again', async () => {
  const runner = await ScriptedRunner.started();
  const job = await startedOn(runner);
  await runner.failWith(job, 'rate_limit', { resetAt: Date.now() + HOUR }, { sessionId: 'one', answered: true });
  const other = await ScriptedRunner.started('other');
  expect((await other.exchange(claimOn(job))).start).toEqual([]);
  expect(await show(job)).toMatchObject({ status: 'rate_limited', attachedBy: null });

  expect((await runner.exchange(claimOn(job))).start).toMatchObject([{ isForAttach: true, sessionId: 'one' }]);
  await runner.exchange(claimOn(job));
  expect(await show(job)).toMatchObject({ status: 'running', attachedBy: 'ada' });
  expect((await history(job)).filter(({ by }) => by === 'ada')).toHaveLength(1);

  expect((await runner.report(job, { outcome: { result: 'handed_back' } })).start).toEqual([]);
  expect(await show(job)).toMatchObject({ attachedBy: null, attempt: 1 });
  expect(await why(job)).toMatchObject({ summary: expect.stringContaining('limit') });
});
