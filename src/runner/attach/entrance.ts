import { agentTitle } from '../../protocol/backends.ts';
import { SessionId } from '../../protocol/job-request.ts';
import { shortId } from '../../protocol/text.ts';
import { adapterOf } from '../agents/adapters.ts';
import { childEnvironment } from '../agents/environment.ts';
import { findAgent } from '../agents/find.ts';
import type { Attempt, TurnSettings } from '../attempt/context.ts';
import type { Entrance, NoEntrance } from './claims.ts';

export const sandboxedFault = (jobId: string): string =>
  `is sandboxed, and its CLI would run what the agent wrote outside the sandbox. To steer it: bifrost say ${shortId(jobId)} TEXT`;

/** The agent's own CLI, with the login and the settings that the job has. Failing that, a shell in the job's folder. */
export function entranceTo({ assignment, progress }: Attempt, settings: TurnSettings): Entrance | NoEntrance {
  const { backend, folder } = settings;
  // Its record may not say so: it can have begun before the owner asked for the sandbox.
  if (settings.sandbox) return { refusal: `Job ${shortId(assignment.jobId)} ${sandboxedFault(assignment.jobId)}` };
  const place = { folder, environment: childEnvironment(settings) };
  const title = agentTitle(backend);
  const shell = (why: string): Entrance => ({
    ...place,
    file: settings.environment.SHELL || '/bin/sh',
    args: [],
    isShell: true,
    note: `${why} This is a shell in the job's folder.`,
  });
  const sessionId = SessionId.safeParse(assignment.sessionId).data;
  const { interactive, forgetsUnansweredPrompt } = adapterOf(settings);
  const isStored = progress.state.answered || assignment.payload.resumeSessionId || !forgetsUnansweredPrompt;
  const resumeSessionId = isStored ? sessionId : undefined;
  const args = interactive({ ...settings, resumeSessionId });
  if (!args)
    return shell(`Bifrost knows no interactive CLI of ${title}.${sessionId ? ` Its session is ${sessionId}.` : ''}`);
  const program = findAgent(settings, settings.environment);
  if ('problem' in program) return shell(`${program.problem}\n`);
  return {
    ...place,
    file: program.path,
    args,
    isShell: false,
    ...(!resumeSessionId && {
      note: `${title} has no session of this job yet. This is a new one, so the job will get only what you change in its files.`,
    }),
  };
}
