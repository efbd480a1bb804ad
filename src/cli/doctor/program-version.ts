import { tmpdir } from 'node:os';
import { execa } from 'execa';
import which from 'which';
import type { BuiltInBackend } from '../../protocol/backends.ts';
import { cutEnd } from '../../protocol/text.ts';
import { childEnvironment } from '../../runner/agents/environment.ts';
import type { Environment } from '../machine-settings.ts';
import { oneLine } from '../output/terminal.ts';

const PATIENCE_MS = 20_000;

/** The variables that a job on this backend gets. */
export const jobEnvironment = (environment: Environment, backend: BuiltInBackend = 'shell') =>
  childEnvironment({ backend, environment, folder: tmpdir() });

/** Given an empty path, `which` would search this process's own. */
export const findProgram = (name: string, { PATH }: Environment): string | null =>
  which.sync(name, { path: PATH || tmpdir(), nothrow: true });

/** Runs `PATH --version` away from any project, whose settings a CLI would load. Throws what the program said. */
export async function versionOf(path: string, env: Record<string, string>): Promise<string> {
  const limits = { timeout: PATIENCE_MS, killSignal: 'SIGKILL', maxBuffer: 100_000 } as const;
  const options = { ...limits, env, extendEnv: false, cwd: tmpdir(), stdin: 'ignore', reject: false } as const;
  const { failed, stdout, stderr, shortMessage = '' } = await execa(path, ['--version'], options);
  if (!failed) return cutEnd(oneLine(stdout), 100);
  throw new Error(`${path} does not start: ${cutEnd(oneLine(stderr || shortMessage), 300)}`);
}
