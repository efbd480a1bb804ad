import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive } from '../fakes/fake-agents.ts';
import { useFleet } from './fleet.ts';

const fleet = useFleet();
let made = 0;

/** A machine whose inhibitors record their pid, and refuse any arguments that match `refused`. */
async function machineWith({ refused = 'nothing', setting = undefined } = {}) {
  const bin = fleet.sandbox.newFolder(`bin-${++made}`);
  const script = `#!/bin/sh\ncase "$*" in ${refused}) echo Access denied >&2; exit 1;; esac\necho $$ >> ${bin}/pids\nexec cat`;
  for (const name of ['systemd-inhibit', 'caffeinate']) writeFileSync(join(bin, name), script, { mode: 0o755 });
  const env = { PATH: `${bin}:${fleet.sandbox.agents.environment.PATH}`, BIFROST_KEEP_AWAKE: setting };
  const started = () => readFileSync(join(bin, 'pids'), { encoding: 'utf8', flag: 'a+' }).match(/\d+/g) ?? [];
  return { ...(await fleet.machine({ env })), started, holds: () => started().map(Number).filter(isAlive).length };
}

const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString();

test('sleep is held off while a job runs, and no longer', async () => {
  const { submit, write, holds } = await machineWith({ refused: '*idle:sleep*' });
  await submit('@wait go');
  await expect.poll(holds).toBe(1);
  write('go');
  await expect.poll(holds).toBe(0);
});

test('work that is due tonight holds it off too, until the runner dies, and work next week does not', async () => {
  const { submit, holds, runner } = await machineWith();
  await submit('@say later', {}, { scheduledAt: inHours(168) });
  await fleet.reaches(await submit('@say now'), { status: 'done' });
  await expect.poll(holds).toBe(0);

  const tonight = await submit('@say later', {}, { scheduledAt: inHours(5) });
  await runner.restart();
  await expect.poll(holds).toBe(1);
  await runner.kill();
  await expect.poll(holds).toBe(0);
  await fleet.jobs.cancel(tonight.id);
});

test('a refusal is named once, and jobs go on', async () => {
  const { submit, logged } = await machineWith({ refused: '*' });
  for (const step of ['@sleep 200', '@say two']) await fleet.reaches(await submit(step), { status: 'done' });
  await expect.poll(() => logged(/awake.*Access denied.*BIFROST_KEEP_AWAKE=0/)).toHaveLength(1);
});

test('the owner can turn it off', async () => {
  const { submit, started } = await machineWith({ setting: 'off' });
  await fleet.reaches(await submit('@say one'), { status: 'done' });
  expect(started()).toEqual([]);
});
