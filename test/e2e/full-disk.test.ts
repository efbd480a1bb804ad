import { rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { like, nonBlankLines, numbered, useFleet } from './fleet.ts';
import { canMount, onDisk } from './harness.ts';

const fleet = useFleet();

test.skipIf(!canMount())(
  'on a full disk a running job goes on, and new ones wait, named, until there is room',
  async () => {
    const { submit, write, home, runner, agents } = await fleet.machine({ program: onDisk('size=1m') });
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
