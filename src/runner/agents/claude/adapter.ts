import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readOptionalText } from '../../files.ts';
import type { Adapter } from '../adapter.ts';
import { confinement } from './confinement.ts';
import { projectServers } from './project-servers.ts';
import { ClaudeReader } from './reader.ts';
import { sandboxNeeds } from './sandbox-needs.ts';
import { sessionHolds } from './session-record.ts';
import { twoWayOf } from './two-way.ts';

const invocation: Adapter['invocation'] = (confined, { request: { model, effort, resumeSessionId, budget } }) => ({
  ...confined,
  args: [
    ...['-p', '--output-format', 'stream-json', '--verbose', ...confined.args],
    ...(model ? ['--model', model] : []),
    ...(effort ? ['--effort', effort] : []),
    // It counts this launch alone, not the session.
    ...(budget?.costUsd ? ['--max-budget-usd', String(Math.ceil(budget.costUsd * 1e6) / 1e6)] : []),
    ...(resumeSessionId ? ['--resume', resumeSessionId] : []),
  ],
  interruptFirst: true,
});

export const claude: Adapter = {
  confinement,
  settingsFolder: '.claude',
  projectServers,
  variables: {
    prefixes: ['CLAUDE_', 'ANTHROPIC_'],
    meteredKeys: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
    ownKeys: [],
    withheld:
      /^(CLAUDECODE|CLAUDE_(PID|PROJECT_DIR)|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID|CHILD_SESSION|EXECPATH))$/,
    locations: ['CLAUDE_CONFIG_DIR'],
  },
  login: {
    advice:
      "On the runner's machine run `claude auth login`, or put the result of `claude setup-token` in .env as CLAUDE_CODE_OAUTH_TOKEN",
    variables: /^(CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY))|ANTHROPIC_(API_KEY|AUTH_TOKEN))$/,
    file({ CLAUDE_CONFIG_DIR }) {
      const credentials = join(CLAUDE_CONFIG_DIR ?? join(homedir(), '.claude'), '.credentials.json');
      if (existsSync(credentials)) return credentials;
      // On macOS the login is in the keychain, and only the account is in a file.
      const state = join(CLAUDE_CONFIG_DIR ?? homedir(), '.claude.json');
      return readOptionalText(state)?.includes('"oauthAccount"') ? state : undefined;
    },
  },
  sandboxNeeds,
  wording: {
    // Claude names the cap on extra usage when the plan's own window is full, and that window does reset.
    first: [{ kind: 'rate_limit', form: /hit your .{0,30}(?:spend|monthly usage) limit/i }],
  },
  unknownSession: /No conversation found|Session ID \S+ is already in use|requires a valid session ID/i,
  forgetsUnansweredPrompt: false,
  sessionHolds,
  inactivitySeconds: 600,
  reportsCost: true,
  runningTotals: ['costUsd'],
  invocation,
  interactive: ({ resumeSessionId, model }) => [
    ...(model ? ['--model', model] : []),
    ...(resumeSessionId ? ['--resume', resumeSessionId] : []),
  ],
  reader: (turn) => new ClaudeReader(turn),
  twoWay: twoWayOf(invocation),
};
