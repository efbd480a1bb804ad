// Sets up the fake agent CLI. The language of its prompts is at the top of agent-cli.mjs.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { AGENT_CLIS } from '../../src/protocol/backends.ts';
import { liveProcesses } from '../../src/runner/process/process-table.ts';

export const FAKE_CLI = fileURLToPath(new URL('agent-cli.mjs', import.meta.url));

/** For `CLAUDE_PATH`: the same, as a Claude that has the two-way mode. */
export const FAKE_TWO_WAY_CLI = fileURLToPath(new URL('two-way-cli.mjs', import.meta.url));

/** The same, as an added agent. Its flags are at the top of acp-dialect.mjs. */
export const fakeAdded = (...flags: string[]) => ({
  ...{ name: 'acme', command: [FAKE_CLI, 'acp', ...flags] },
  ...{ keys: [] },
});

export interface FakeCall {
  backend: string;
  argv: string[];
  env: Record<string, string>;
  stdin: string;
  cwd: string;
  pid: number;
  /** The id that it was asked to resume. */
  resumed?: string;
  sessionId: string;
}

/** `home` is a scratch folder, which becomes the agents' HOME. */
export function fakeAgents(home: string) {
  mkdirSync(home, { recursive: true });
  const records = (name: string) => {
    const file = join(home, '.fake-agents', name);
    const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line));
  };
  const calls = (): FakeCall[] => records('calls.jsonl');
  return {
    /** A whole environment for a runner, with nothing of this machine's in it. */
    environment: {
      HOME: home,
      // A sandbox may read what is on the PATH, and the fake has files beside it.
      PATH: `${dirname(process.execPath)}:/usr/bin:/bin:${dirname(FAKE_CLI)}`,
      // Codex gives a reset as a clock time, which is ambiguous where the clocks go back.
      TZ: 'UTC',
      ...Object.fromEntries(Object.values(AGENT_CLIS).map(({ pathVariable }) => [pathVariable, FAKE_CLI])),
      BIFROST_KEEP_AWAKE: '0',
    },
    /** Every start so far, oldest first. */
    calls,
    /** The pids of the fake CLIs and their `@child` processes that are still alive. */
    alive: (): number[] => [...calls().map(({ pid }) => pid), ...records('children.jsonl')].filter(isAlive),
  };
}

/** A zombie counts as dead. */
export const isAlive = (pid: number): boolean => liveProcesses().some((entry) => entry.pid === pid);
