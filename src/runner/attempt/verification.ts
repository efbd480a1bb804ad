// Whether work that the agent calls finished is so: it can be committed, and its check passes.
import { quoted } from '../../protocol/fields.ts';
import { shortId } from '../../protocol/text.ts';
import { DEFAULT_ROUNDS, verifyOptions } from '../../protocol/work.ts';
import { failed } from '../agents/endings.ts';
import type { TurnEnd } from '../agents/turn.ts';
import type { Attempt, TurnSettings } from './context.ts';
import type { JobWorktree } from './job-worktree.ts';
import { finishPrompt, repairPrompt } from './prompt.ts';
import { outputEnding, runScript } from './script.ts';

interface Fault {
  /** For the agent. */
  prompt: string;
  /** For a person: what is wrong, and what follows the fix. */
  what: string;
  detail: string;
}

/** Begins another round, or gives the job's end if there is none left. */
function sendBack({ assignment, progress }: Attempt, { prompt, what, detail }: Fault): TurnEnd | undefined {
  const rounds = progress.state.failedRuns + 1;
  const isShell = assignment.backend === 'shell';
  if (!isShell && rounds < (verifyOptions(assignment.payload.verify)?.rounds ?? DEFAULT_ROUNDS)) {
    progress.nextTurn(prompt, { stage: 'repair', failedRuns: rounds });
    return undefined;
  }
  const when = rounds > 1 ? ` in the last of ${rounds} rounds` : '';
  const fix = `${isShell ? 'To run the job again: bifrost retry' : 'To let the agent go on: bifrost resume'} ${shortId(assignment.jobId)}`;
  // A mending that fails is undone, which leaves nothing to go on with.
  return failed('verify', `${what}${when}.${assignment.errand ? '' : ` ${fix}`}\n${detail}`);
}

/** Gives the job's end, or nothing if the agent gets another round. */
export async function verify(
  attempt: Attempt,
  settings: TurnSettings,
  worktree?: JobWorktree,
): Promise<TurnEnd | undefined> {
  const { assignment, progress, updater } = attempt;
  const found = await worktree?.commit();
  if (found?.unfinished) {
    const what = `The worktree has ${found.unfinished}`;
    updater.output({ type: 'note', text: `${what}.` });
    const detail = 'Nothing of that was committed.';
    const end = sendBack(attempt, { prompt: finishPrompt(found.unfinished), what, detail });
    if (!end) await worktree?.leaveToAgent(found);
    return end;
  }
  const options = verifyOptions(assignment.payload.verify);
  if (!options) return { result: 'done' };
  const { command, timeoutSeconds } = options;
  const launch = () => runScript({ name: 'verify', command, timeoutMs: timeoutSeconds * 1000 }, settings, updater);
  const result = await (worktree ? worktree.check(launch) : launch());
  if (!result) return { result: 'stopped' };

  const { failure, output } = result;
  const rounds = progress.state.failedRuns + 1;
  updater.record({ work: { verification: { command, passed: !failure, rounds, output } } });
  updater.output({ type: 'note', text: failure ? `The verification ${failure}.` : 'The verification passed.' });
  if (!failure) return { result: 'done' };
  const what = `The verification ${quoted(command)} ${failure}`;
  return sendBack(attempt, { prompt: repairPrompt(command, failure, output), what, detail: outputEnding(result) });
}
