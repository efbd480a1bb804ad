// Runs processes on a real plane and runner. The stand-in takes their jobs as a runner made of curl would, so no
// command of theirs is run.
import { dirname } from 'node:path';
import { isLive } from '../../src/protocol/runs/api.ts';
import { createSandbox, until } from '../../test/e2e/harness.ts';
import { answerTo, MOST_TASKS, type Trace } from './answers.ts';

export async function startBifrost(folder: string) {
  const sandbox = createSandbox();
  const { client } = await sandbox.up({ cwd: folder, env: { BIFROST_SLOTS: '1' } });
  const { jobs, runs } = client;
  const filler = await jobs.submit({
    type: 'workflow',
    title: 'Keeps the real runner from taking tasks',
    payload: { backend: 'shell', command: 'sleep 86000', cwd: folder, timeoutSeconds: 86_000 },
  });
  await until('the slot to be taken', async () => (await jobs.get(filler.id)).status === 'running');

  /** With `known`, each task gets the answer that its namesake got there. */
  async function run(entry: string, known?: Trace): Promise<Trace> {
    const request = { processId: 'bench', entry, cwd: dirname(entry), inputs: {} };
    const { runId } = await runs.create(request);
    const tasks: Trace['tasks'] = [];
    const answered = new Set<string>();

    async function answer({ effectId, kind, key, jobId }) {
      if (kind !== 'task') return runs.post(runId, effectId, { status: 'ok' });
      const id = key.replace(/#\d+$/, '');
      const isSame = (task) => task.id === id;
      const same = known?.tasks.filter(isSame)[tasks.filter(isSame).length];
      const value = same ? same.answer : answerTo((await runs.task(runId, effectId)).definition.schema ?? {});
      tasks.push({ id, answer: value });
      const { leaseToken } = await jobs.patch(jobId, { status: 'running', runner: 'stand-in' });
      await jobs.patch(jobId, { status: 'done', output: JSON.stringify(value), leaseToken });
    }

    for (;;) {
      const isNew = ({ effectId, attempt }) => !answered.has(`${effectId} ${attempt}`);
      const { state, error, waitingOn } = await until(`a step of ${entry}`, async () => {
        const now = await runs.get(runId);
        return !isLive(now.state) || now.waitingOn.some(isNew) ? now : undefined;
      });
      if (!isLive(state)) return { tasks, error: error ?? undefined };
      if (answered.size > 2 * MOST_TASKS) return runs.cancel(runId).then(() => ({ tasks, error: 'It does not end.' }));
      for (const step of waitingOn.filter(isNew)) {
        answered.add(`${step.effectId} ${step.attempt}`);
        await answer(step);
      }
    }
  }
  return { run, close: sandbox.close };
}
