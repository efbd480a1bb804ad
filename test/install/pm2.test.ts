import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { clientOf, storedLocalPlane } from '../../src/cli/connection.ts';
import { ownSandbox } from '../cli/sandbox.ts';
import { freePort } from './free-port.ts';
import { npm } from './npm.ts';

test('under PM2 a restart in mid-job spends no attempt, a crash heals, and a stop leaves nothing', async () => {
  const sandbox = ownSandbox();
  const tools = sandbox.newFolder('tools');
  await npm(['install', '--prefix', tools, 'pm2@7.0.4'], tools);
  const env = {
    PATH: `${join(tools, 'node_modules/.bin')}:${sandbox.agents.environment.PATH}`,
    PM2_HOME: sandbox.newFolder('pm2'),
    // PM2's two calls home.
    PM2_DISCRETE_MODE: 'true',
    PM2_DISABLE_VERSION_CHECK: 'true',
    // Only the configuration can tell the service these.
    CLAUDE_PATH: '/absent/claude',
    BIFROST_RUNNER_NAME: undefined,
  };
  async function shell(line) {
    const { exitCode, stdout, stderr } = await sandbox.bifrost([], { program: ['sh', '-c', line], env, cwd: '/' });
    expect(exitCode, stdout + stderr).toBe(0);
    return stdout;
  }

  const { enable } = await sandbox.json(['service', '--manager', 'pm2', '--port', `${await freePort()}`]);
  await shell(enable[0]);
  await expect.poll(() => storedLocalPlane(sandbox.home)).toBeDefined();
  const { jobs } = clientOf(storedLocalPlane(sandbox.home));
  const prompt = ['@say one', '@wait restarted', '@say two', '@wait crashed', '@wait again', '@say three'].join('\n');
  const payload = { prompt, backend: 'claude', cwd: sandbox.folder };
  const { id } = await jobs.submit({ type: 'session', maxAttempts: 2, payload });
  await expect.poll(() => jobs.log(id)).toContain('one');

  await shell('pm2 restart bifrost-api');
  await expect.poll(() => jobs.log(id)).toContain('two');
  expect(await jobs.get(id)).toMatchObject({ status: 'running', runnerName: 'laptop' });

  process.kill(Number(await shell('pm2 pid bifrost-api')), 'SIGKILL');
  await expect.poll(sandbox.agents.calls).toHaveLength(3);
  writeFileSync(join(sandbox.folder, 'again'), '');
  expect(await jobs.wait(id)).toMatchObject({ status: 'done', output: expect.stringMatching(/one.*two.*three/s) });
  const [first, ...later] = sandbox.agents.calls();
  expect(later.map(({ resumed }) => resumed)).toEqual([first.sessionId, first.sessionId]);

  await shell('pm2 stop bifrost-api');
  const log = await shell('cat "$PM2_HOME"/logs/bifrost-api-error*.log');
  expect(log).toMatch(new RegExp(`"jobId":"${id}".*"command":`));
  expect(log.match(/"message":"Stopped"/g)).toHaveLength(2);
  expect(await shell('cat "$PM2_HOME/pm2.log"')).not.toContain('still alive');
  await shell('pm2 kill');
  await expect.poll(sandbox.livePids).toEqual([]);
});
