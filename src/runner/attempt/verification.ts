import { quoted } from '../../protocol/fields.ts';
import { shortId } from '../../protocol/text.ts';
import { verifyOptions } from '../../protocol/work.ts';
import { failed } from '../agents/endings.ts';
import type { TurnEnd } from '../agents/turn.ts';
import type { Attempt, TurnSettings } from './context.ts';
import type { JobWorktree } from './job-worktree.ts';
import { repairPrompt } from './prompt.ts';
import { outputEnding, runScript } from './script.ts';

/** Runs the job's verification once. Gives the job's end, or nothing if the agent gets another round. */
export async function verify(
  { assignment, progress, reporter, warnings }: Attempt,
  settings: TurnSettings,
  worktree?: JobWorktree,
): Promise<TurnEnd | undefined> {
  const options = verifyOptions(assignment.payload.verify);
  if (!options) return { result: 'done' };
  const { command, timeoutSeconds } = options;
  const commit = await worktree?.commit();
  const run = await runScript({ name: 'verify', command, timeoutMs: timeoutSeconds * 1000 }, settings, reporter);
  // What is committed must be what was checked, so whatever the check itself wrote is taken back.
  if (commit && (await worktree?.restore(commit))) {
    warnings.push('The verification changed files that git does not ignore. Those changes were undone, not committed.');
  }
  if (!run) return { result: 'stopped' };

  const { failure, output } = run;
  const rounds = progress.state.failedRuns + 1;
  reporter.record({ work: { verification: { command, passed: !failure, rounds, output } } });
  reporter.output({ type: 'note', text: failure ? `The verification ${failure}.` : 'The verification passed.' });
  if (!failure) return { result: 'done' };
  const isShell = assignment.backend === 'shell';
  if (!isShell && rounds < options.rounds) {
    progress.nextRound(repairPrompt(command, failure, output), { stage: 'repair', failedRuns: rounds });
    return undefined;
  }
  const when = rounds > 1 ? ` in the last of ${rounds} rounds` : '';
  const fix = `${isShell ? 'To run the job again: bifrost retry' : 'To let the agent go on: bifrost resume'} ${shortId(assignment.jobId)}`;
  return failed('verify', `The verification ${quoted(command)} ${failure}${when}. ${fix}\n${outputEnding(run)}`);
}
