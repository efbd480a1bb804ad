import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workshop } from '../../attempt/workshop.ts';

test("commits are signed as the owner's global config says, or else unsigned with a warning", async () => {
  const { script, repo, user } = workshop();
  const key = join(user, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  repo.write({ '../user/.gitconfig': `[commit]\ngpgSign\n[gpg]\nformat = ssh\n[user]\nsigningKey = ${key}\n` });
  const isSigned = (commit) => repo.git('cat-file', 'commit', commit).includes('gpgsig');
  const inputs = (await Promise.all([script('echo > a'), script('echo > b')])).map(({ jobId, work }) => ({
    jobId,
    ...work,
  }));
  const merged = await script('true', true, {}, { inputs });
  expect([merged.warnings, isSigned(inputs[0].commit), isSigned(merged.work.commit)]).toEqual([[], true, true]);
  rmSync(key);
  const job = await script('echo > a');
  expect(job).toMatchObject({ result: 'done', warnings: [expect.stringMatching(/not signed/)] });
  expect(isSigned(job.work.commit)).toBe(false);
});
