// The systems that are compared. Each takes jobs on a port, and has a worker process that tells how long each waited.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { build } from 'esbuild';
import type { Sandbox } from '../test/e2e/harness.ts';
import { NODE } from './peers/servers.ts';

const SLOTS = '32';
const here = (path: string) => join(import.meta.dirname, path);

/** Resolves at the process's first message. It has the sandbox's HOME, so closing the sandbox ends it. */
async function started(sandbox: Sandbox, script: string, args: string[], execArgv: string[] = []) {
  const env = { HOME: sandbox.newFolder('user'), NODE_NO_WARNINGS: '1' };
  const child = fork(script, args, { execPath: NODE, execArgv, env });
  const [message] = await once(child, 'message');
  return { child, message };
}

const peer = (name: string) => async (sandbox: Sandbox) => {
  const { message: port } = await started(sandbox, here('peers/peer.ts'), [name, 'front']);
  return { port, worker: (await started(sandbox, here('peers/peer.ts'), [name, 'work', SLOTS])).child };
};

async function floor(sandbox: Sandbox) {
  const { message: port } = await started(sandbox, here('peers/floor.ts'), ['front', sandbox.newFolder('floor')]);
  return { port, worker: (await started(sandbox, here('peers/floor.ts'), ['work', port])).child };
}

/** The real runner, whose agents end at once. */
export async function idleRunner(sandbox: Sandbox, url: string, token: string, execArgv: string[] = []) {
  const outfile = here('../dist/bench/idle-runner.js');
  await build({
    entryPoints: [here('bifrost/idle-runner.ts')],
    outfile,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    plugins: [
      {
        name: 'no-agent',
        setup: (on) => on.onResolve({ filter: /\/run-turn\.ts$/ }, () => ({ path: here('bifrost/idle-turn.ts') })),
      },
    ],
  });
  return (await started(sandbox, outfile, [url, token, sandbox.newFolder('runner'), SLOTS], execArgv)).child;
}

async function bifrost(sandbox: Sandbox) {
  const { url, token } = await sandbox.serve();
  return { port: new URL(url).port, token, worker: await idleRunner(sandbox, url, token) };
}

export const SYSTEMS = {
  Bifrost: bifrost,
  'graphile-worker': peer('graphile-worker'),
  'pg-boss': peer('pg-boss'),
  BullMQ: peer('BullMQ'),
  floor,
};
