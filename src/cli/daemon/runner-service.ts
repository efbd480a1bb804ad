import type { Command } from 'commander';
import { PERMISSIONS } from '../../protocol/backends.ts';
import { type RunningRunner, startRunner } from '../../runner/runner.ts';
import { connectionOf } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { commaList, repeated } from '../help.ts';
import type { Environment } from '../machine-settings.ts';
import type { Daemon } from './daemon.ts';
import { joinedVariables } from './joined.ts';

export const addRunnerOptions = (command: Command): Command =>
  command
    .option('--name <name>', "the runner's name (BIFROST_RUNNER_NAME, default the host name)")
    .option('--slots <number>', 'jobs at once (BIFROST_SLOTS, default 2)')
    .option('--root <[name=]path>', 'a folder that jobs may work in; repeatable (BIFROST_ROOTS)', repeated)
    .option('--label, --labels <labels>', 'labels that jobs can ask for, with commas (BIFROST_LABELS)', commaList)
    .option('--permissions <level>', `the most that an agent may do: ${PERMISSIONS.join(', ')} (BIFROST_PERMISSIONS)`)
    .option('--allow <command>', 'a command that agents may run under edit; repeatable (BIFROST_ALLOW)', commaList)
    .option('--shell', 'let jobs run code directly (BIFROST_SHELL)')
    .option('--no-shell', 'do not');

export function runnerConnection(settings: Environment): { url: string; token: string } {
  const { url, token } = connectionOf({ ...joinedVariables(settings), ...settings });
  if (token) return { url, token };
  throw new UsageError(
    `There is no token for the plane at ${url}. Set BIFROST_TOKEN to one made with: bifrost token create NAME --role runner`,
  );
}

export async function startLocalRunner(
  { home, environment, envFile, log, keep }: Daemon,
  { url, token }: { url: string; token: string },
  { shellByDefault }: { shellByDefault: boolean },
): Promise<RunningRunner> {
  log.hide(token);
  const startFolder = process.cwd();
  const runner = await startRunner({ url, token, home, startFolder, environment, envFile, shellByDefault, log });
  keep(runner);
  return runner;
}

export const runnerFacts = ({ name, slots, permissions, shell, roots, backends }: RunningRunner) => ({
  name,
  slots,
  permissions,
  shell,
  roots,
  backends,
});
