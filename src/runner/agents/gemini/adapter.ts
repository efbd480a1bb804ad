import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { OTHER_CAUSE, ZERO_QUOTA } from '../../failures/kind.ts';
import type { Adapter } from '../adapter.ts';
import { confinement } from './confinement.ts';
import { projectServers } from './project-servers.ts';
import { reader } from './reader.ts';
import { sandboxNeeds } from './sandbox-needs.ts';
import { twoWayOf } from './two-way.ts';

const invocation: Adapter['invocation'] = (confined, { request: { model, effort, resumeSessionId }, warn }) => {
  // Gemini takes these for a place in its list of sessions, and would resume someone else's.
  if (resumeSessionId && /^(latest|\d+)$/.test(resumeSessionId)) return { result: 'unknown_session' };
  if (effort) warn(`Gemini CLI has no setting for effort, so "${effort}" had no effect.`);
  return {
    ...confined,
    args: [
      ...['--output-format', 'stream-json', '--skip-trust', ...confined.args],
      ...(model ? ['-m', model] : []),
      ...(resumeSessionId ? ['--resume', resumeSessionId] : []),
    ],
  };
};

export const gemini: Adapter = {
  confinement,
  settingsFolder: '.gemini',
  projectServers,
  variables: {
    prefixes: ['GEMINI_', 'GOOGLE_'],
    meteredKeys: ['GOOGLE_API_KEY'],
    ownKeys: ['GEMINI_API_KEY'],
    // Trusting every folder would have Gemini run hooks and servers that an agent may have written.
    withheld: /^GEMINI_CLI(_IDE_\w+|_TRUST_WORKSPACE)?$/,
    locations: ['GEMINI_CLI_HOME', 'GOOGLE_CLOUD_PROJECT', 'GOOGLE_CLOUD_LOCATION'],
  },
  login: {
    advice: "Put a valid GEMINI_API_KEY in the runner's .env, or run `gemini` on its machine and sign in",
    variables: /^(GEMINI_API_KEY|GOOGLE_(API_KEY|GENAI_USE_VERTEXAI))$/,
    file: ({ GEMINI_CLI_HOME = homedir() }) =>
      ['oauth_creds.json', 'google_accounts.json']
        .map((name) => join(GEMINI_CLI_HOME, '.gemini', name))
        .find(existsSync),
  },
  sandboxNeeds,
  wording: {
    first: [{ kind: 'billing', form: ZERO_QUOTA }],
    last: [
      { kind: 'rate_limit', form: /RetryableQuotaError/ },
      // Only a stack frame, which every failed request has. Any stated cause outranks it.
      { kind: 'rate_limit', form: /retryWithBackoff/, unless: OTHER_CAUSE },
    ],
    oneModel: /model: gemini|PerModel|quota metric 'Gemini|gemini-[\w.-]{1,40} quota/i,
  },
  unknownSession: /Error resuming session|Invalid session identifier/i,
  forgetsUnansweredPrompt: true,
  sessionHolds: undefined,
  inactivitySeconds: 300,
  reportsCost: false,
  runningTotals: [],
  invocation,
  interactive: ({ resumeSessionId, model }) => [
    ...(model ? ['-m', model] : []),
    ...(resumeSessionId ? ['--resume', resumeSessionId] : []),
  ],
  reader,
  twoWay: twoWayOf(invocation),
};
