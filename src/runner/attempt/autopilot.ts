import {
  afterIteration,
  hasPromise,
  NEW_LOOP,
  newSecret,
  promiseInstruction,
  RUNAWAY_AVERAGE_MS,
  RUNAWAY_ITERATIONS,
} from '../../protocol/loop.ts';
import { counted, shortId } from '../../protocol/text.ts';
import { DEFAULT_MAX_ITERATIONS } from '../../protocol/work.ts';
import { failed } from '../agents/endings.ts';
import type { TurnEnd } from '../agents/turn.ts';
import { fingerprint } from '../workspace/fingerprint.ts';
import type { Attempt, TurnSettings } from './context.ts';
import type { Conversation } from './conversation.ts';
import type { JobWorktree } from './job-worktree.ts';
import { nextIterationPrompt } from './prompt.ts';

/** Iterations of one session, until the agent gives its promise. Only then is the result `done`. */
export async function autopilot(
  { assignment, progress, updater }: Attempt,
  conversation: Conversation,
  { folder, protectedPaths }: TurnSettings,
  worktree?: JobWorktree,
): Promise<TurnEnd> {
  const most = assignment.payload.maxIterations ?? DEFAULT_MAX_ITERATIONS;
  const resume = `bifrost resume ${shortId(assignment.jobId)}`;
  let loop = progress.state.loop ?? { ...NEW_LOOP, secret: newSecret() };
  progress.save({ loop });
  const { secret } = loop;
  let files = await fingerprint(folder, protectedPaths);
  // The part of an iteration that an earlier lease saw may have been long, and have changed much.
  let isWholeIteration = !assignment.previous;
  for (;;) {
    const [filesBefore, startedAt] = [files, conversation.elapsedMs];
    const end = await conversation.carryOn(promiseInstruction(secret));
    if (end.result !== 'done') return end;
    files = await fingerprint(folder, protectedPaths);
    const iteration = { ms: conversation.elapsedMs - startedAt, changed: !isWholeIteration || files !== filesBefore };
    isWholeIteration = true;
    const promised = hasPromise(conversation.said.text, secret);
    const { stopReason, iterations, recent } = afterIteration(loop, { ...iteration, promised }, most);
    loop = { secret, iterations, recent };
    updater.record({ work: { iterations, ...(stopReason && { stopReason }) } });
    if (stopReason === 'promise') return end;
    if (stopReason) {
      const why =
        stopReason === 'runaway'
          ? `The loop was stopped as a runaway: its last ${RUNAWAY_ITERATIONS} iterations averaged under ${RUNAWAY_AVERAGE_MS / 1000} s and changed no file.`
          : `The loop reached its limit of ${counted(most, 'iteration')} (maxIterations), and the agent had not declared the task complete.`;
      return failed('iterations', `${why} Read its last message, then go on with: ${resume}`);
    }
    progress.nextTurn(nextIterationPrompt(iterations + 1, most), { loop });
    await worktree?.commit();
    updater.output({ type: 'note', text: `Iteration ${iterations + 1} of at most ${most}.` });
  }
}
