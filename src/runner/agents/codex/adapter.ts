import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Adapter } from '../adapter.ts';
import { confinement, SANDBOXES } from './confinement.ts';
import { recordEnding } from './denials.ts';
import { codexHome } from './home.ts';
import { projectServers } from './project-servers.ts';
import { reader } from './reader.ts';
import { sandboxNeeds } from './sandbox-needs.ts';
import { effortName } from './thread.ts';
import { twoWay } from './two-way.ts';

export const codex: Adapter = {
  confinement,
  settingsFolder: '.codex',
  projectServers,
  variables: {
    prefixes: ['CODEX_', 'OPENAI_'],
    meteredKeys: ['OPENAI_API_KEY', 'CODEX_API_KEY'],
    ownKeys: [],
    withheld: /^CODEX_(SANDBOX\w*|THREAD_ID|CI)$/,
    locations: ['CODEX_HOME'],
  },
  login: {
    advice: "On the runner's machine run `codex login`",
    variables: /^(CODEX|OPENAI)_API_KEY$/,
    file: (environment) => [join(codexHome(environment), 'auth.json')].find(existsSync),
  },
  sandboxNeeds,
  wording: {
    // Other providers word an ordinary rate limit in the same way.
    first: [{ kind: 'billing', form: /check your plan and billing/i }],
    // With paths hidden from it, it now and then fails to set up the sandbox in which it reads AGENTS.md.
    falseStart: /(Failed to create session|error (creating|resuming) thread):.*fs sandbox helper failed/,
  },
  unknownSession: /no rollout found|(thread|session) not found/i,
  forgetsUnansweredPrompt: false,
  sessionHolds: recordEnding,
  inactivitySeconds: 600,
  reportsCost: false,
  runningTotals: ['inputTokens', 'outputTokens', 'cachedTokens'],
  invocation: (confined, { request: { model, effort, resumeSessionId } }) => ({
    args: [
      ...['exec', '--json', '--skip-git-repo-check', ...confined.args],
      ...(model ? ['-m', model] : []),
      ...(effort ? ['-c', `model_reasoning_effort="${effortName(effort)}"`] : []),
      // Options go before `resume`, which refuses some of them.
      ...(resumeSessionId ? ['resume', resumeSessionId] : []),
      '-',
    ],
  }),
  interactive: ({ resumeSessionId, model, permissions }) => [
    ...(resumeSessionId ? ['resume', resumeSessionId] : []),
    // Its shared server would keep the thread at work after the person has left.
    '--no-daemon',
    // The thread has stored a profile that only a job's flags define, and that nobody can be asked.
    ...['-s', SANDBOXES[permissions], '-a', 'on-request'],
    ...(model ? ['-m', model] : []),
  ],
  reader,
  twoWay,
};
