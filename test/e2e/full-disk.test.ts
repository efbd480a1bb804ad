import { spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect, test } from 'vitest';
import { like, nonBlankLines, numbered, useFleet } from './fleet.ts';
import { PROGRAM } from './harness.ts';

const fleet = useFleet();

// A real, small disk for the runner's home, mounted in a namespace that only the runner is in.
const ON_SMALL_DISK = [
  'unshare',
  '-Urm',
  'sh',
  '-c',
  'mount -t tmpfs -o size=1m tmpfs "$BIFROST_HOME" && exec "$@"',
  'sh',
];
const canMount =
  spawnSync(ON_SMALL_DISK[0], [...ON_SMALL_DISK.slice(1), 'true'], {
    env: { PATH: process.env.PATH, BIFROST_HOME: tmpdir() },
  }).status === 0;

test.skipIf(!canMount)(
  'on a full disk a running job goes on, and new ones wait, named, until there is room',
  async () => {
    const { submit, write, home, runner, agents } = await fleet.machine({
      program: [...ON_SMALL_DISK, process.execPath, PROGRAM],
    });
    const running = await submit(['@wait go', '@lines 500 a']);
    await expect.poll(agents.calls).toHaveLength(1);
    const ballast = `/proc/${runner.pid}/root${home}/ballast`;
    expect(() => writeFileSync(ballast, Buffer.alloc(2_000_000))).toThrow(/ENOSPC/);

    const waiting = await submit('@say later', { exclusive: false });
    await expect
      .poll(() => fleet.jobs.why(waiting.id))
      .toMatchObject({ code: 'runner_unavailable', fix: like(/ENOSPC.*Free some disk space/) });
    write('go');
    const { output, warnings } = await fleet.reaches(running, { status: 'done' });
    expect(nonBlankLines(output)).toEqual(numbered('a', 500));
    expect(warnings).toContainEqual(like(/could not write to its disk/));

    rmSync(ballast);
    await fleet.reaches(waiting, { status: 'done', attempt: 1 });
  },
);
