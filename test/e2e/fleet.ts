// One plane for a file of tests, and machines of its own for each test.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import type { Job } from '../../src/protocol/job.ts';
import { isFinal } from '../../src/protocol/job-status.ts';
import { fakeAgents } from '../fakes/fake-agents.ts';
import { createSandbox, type PlaneProcess } from './harness.ts';

export function useFleet(planeVariables = {}) {
  const sandbox = createSandbox();
  let machines = 0;
  beforeAll(async () => {
    fleet.plane = await sandbox.serve({ env: planeVariables });
    fleet.jobs = fleet.plane.client.jobs;
  });
  afterAll(sandbox.close);

  const fleet = {
    sandbox,
    plane: undefined as PlaneProcess,
    jobs: undefined as PlaneProcess['client']['jobs'],

    /** Waits until the job's record matches, and gives it. */
    async reaches({ id }, expected) {
      let record: Job;
      const hasEndedOtherwise = () => expected.status && isFinal(record.status) && record.status !== expected.status;
      await expect
        .poll(async () => {
          record = await fleet.jobs.get(id);
          return hasEndedOtherwise() ? expected : record;
        })
        .toMatchObject(expected);
      expect(record, record.error ?? undefined).toMatchObject(expected);
      return record;
    },

    /** A runner with its own name, home, start folder and fake agents. */
    async machine({ env = {}, dotEnv = '', ...options } = {}) {
      const name = `machine-${++machines}`;
      const folder = sandbox.newFolder(`${name}/app`);
      const home = sandbox.newFolder(`${name}/home`);
      const agents = fakeAgents(sandbox.newFolder(`${name}/user`));
      writeFileSync(join(folder, '.env'), dotEnv);
      const own = { ...agents.environment, BIFROST_RUNNER_NAME: name, BIFROST_HOME: home, BIFROST_SHELL: '1' };
      const runner = await sandbox.runner({ cwd: folder, env: { ...own, ...env }, ...options });
      onTestFinished(() => runner.kill());
      return {
        name,
        folder,
        home,
        agents,
        runner,
        record: () => fleet.plane.client.runners.get(name),
        /** The lines of its log that match. */
        logged: (pattern) => runner.log().flatMap(({ message }) => (pattern.test(message) ? [message] : [])),
        /** A job for this machine, for Claude unless `payload` says otherwise. */
        submit: (steps, payload = {}, more = {}) =>
          fleet.jobs.submit({
            type: 'session',
            runner: name,
            payload: { prompt: [steps].flat().join('\n'), backend: 'claude', cwd: folder, ...payload },
            ...more,
          }),
        write: (file, text = '') => writeFileSync(join(folder, file), text),
        read: (file) => readFileSync(join(folder, file), { encoding: 'utf8', flag: 'a+' }),
      };
    },
  };
  return fleet;
}

export const like = (pattern) => expect.stringMatching(pattern);

/** What `@lines COUNT PREFIX` prints. */
export const numbered = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}${index + 1}`);

export const nonBlankLines = (text) => text.split('\n').filter(Boolean);
