// A follow-up that is allowed more commands than its job was.
import { permits } from '../../protocol/backends.ts';
import { hasBackend } from '../../protocol/obstacles.ts';
import { problem } from '../../protocol/problem.ts';
import { shortId } from '../../protocol/text.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import type { JobRow } from './schema.ts';

function fixOn(runner: RunnerRow): string | undefined {
  const { capabilities, permissions = 'edit' } = runner.profile;
  if (capabilities?.includes('allow') === false) return 'upgrade Bifrost';
  if (!permits(permissions, 'edit')) return 'set BIFROST_PERMISSIONS=edit';
  return hasBackend(runner, 'shell') ? undefined : 'set BIFROST_SHELL=1 or BIFROST_SANDBOX=always';
}

/** The follow-up can only run where the job did. It is refused, since it would wait there unseen. */
export function requireOwnersLeave(job: JobRow, runner: RunnerRow | undefined): void {
  const fix = runner && fixOn(runner);
  if (!fix) return;
  throw problem(
    'not_eligible',
    `Job ${shortId(job.id)} has its session on ${runner.name}, whose owner does not let jobs be allowed commands. There, ${fix} and start the runner again. Then ask again.`,
  );
}
