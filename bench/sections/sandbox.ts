// What the sandbox adds to a job, through a real `bifrost up`.
import { createSandbox } from '../../test/e2e/harness.ts';
import { gitRepository } from '../../test/fakes/git-repository.ts';
import { median, repeat, rounded, timed, verdict } from '../figures.ts';

const JOBS = {
  'A shell job': { backend: 'shell', command: 'true' },
  'A turn of the fake agent': { backend: 'claude', prompt: '@say Hello' },
  'A shell job in a worktree': { backend: 'shell', command: 'true', worktree: true },
};

export default async function sandbox() {
  const machine = createSandbox();
  try {
    gitRepository(machine.folder, { 'README.md': 'Hello\n' });
    const { jobs } = (await machine.up()).client;
    const time = (job: object, sandbox: boolean) =>
      timed(async () => {
        const { id } = await jobs.submit({ type: 'workflow', payload: { ...job, cwd: machine.folder, sandbox } });
        const { status, sandboxed, error } = await jobs.wait(id);
        if (status !== 'done' || sandboxed !== sandbox) throw new Error(`The job is ${status}: ${error}`);
      });
    const warm = median(await repeat(10, () => time(JOBS['A shell job'], false)));
    const first = (await time(JOBS['A shell job'], true)) - warm;
    verdict(`A runner's first sandboxed job: ${rounded(first)} ms more (at most 300)`, first <= 300);
    for (const [name, job] of Object.entries(JOBS)) {
      // In turns, so that both meet the same load.
      const pairs = await repeat(30, async () => [await time(job, false), await time(job, true)]);
      const [plain, confined] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
      verdict(
        `${name}, submit to done: ${rounded(confined)} ms sandboxed, against ${rounded(plain)} ms (at most 300 more)`,
        confined - plain <= 300,
      );
    }
  } finally {
    await machine.close();
  }
}
