// The calls that take the server from its start to a thread that has the job's limits.
import type { Effort } from '../../../protocol/backends.ts';
import { VERSION } from '../../../protocol/version.ts';
import { childEnvironment } from '../environment.ts';
import type { TurnRequest } from '../turn.ts';
import { ownLevel, profileName } from './confinement.ts';

export const effortName = (effort: Effort): string => (effort === 'max' ? 'xhigh' : effort);

/** `codex exec` reads this variable, and the server does not. */
export const passedKey = (request: TurnRequest): string | undefined =>
  childEnvironment(request).CODEX_API_KEY?.trim() || undefined;

export type Call = [method: string, params: object];

/** Naming a profile is part of the experimental API. */
export const INITIALIZE: Call = [
  'initialize',
  { clientInfo: { name: 'bifrost', version: VERSION }, capabilities: { experimentalApi: true } },
];

export function loginCall(request: TurnRequest): Call | undefined {
  const apiKey = passedKey(request);
  return apiKey ? ['account/login/start', { type: 'apiKey', apiKey }] : undefined;
}

/** A resumed thread keeps its earlier sandbox, policy and folder whatever the flags say, so all of them are named. */
export function threadCall(request: TurnRequest): Call {
  const { resumeSessionId, model, folder, talk } = request;
  const settings = {
    model,
    permissions: profileName(request),
    approvalPolicy: talk?.mayPermit && ownLevel(request) !== 'full' ? 'on-request' : 'never',
    // The owner's settings may have a model give approvals.
    approvalsReviewer: 'user',
  };
  // Told its folder, a new thread would mark that as trusted, and then run what the project's settings name.
  if (!resumeSessionId) return ['thread/start', settings];
  const place = { cwd: folder, runtimeWorkspaceRoots: [folder] };
  return ['thread/resume', { ...settings, ...place, threadId: resumeSessionId, excludeTurns: true }];
}
