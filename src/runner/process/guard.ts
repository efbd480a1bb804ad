import { spawn } from 'node:child_process';
import { ownProgram } from './own-program.ts';

export interface Guard {
  /** Settles if the guard ends. Before `release`, that leaves the tree unguarded. */
  gone: Promise<unknown>;
  /** Resolves to whether the guard ended any process. */
  release(): Promise<boolean>;
}

/** Resolves once the guard is watching. Its own session keeps it clear of signals meant for the runner's group. */
export async function startGuard(deadlineFile: string, recordFile: string): Promise<Guard> {
  const guard = spawn(process.execPath, [...ownProgram('guard', import.meta.url), deadlineFile, recordFile], {
    detached: true,
    env: {},
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const gone = new Promise((resolve) => guard.on('close', resolve));
  let said = '';
  await new Promise((resolve, reject) => {
    guard.on('error', reject);
    guard.on('close', () => reject(new Error('the guard process of a portable job ended as it started')));
    guard.stdout.on('data', (text) => {
      said += text;
      resolve(undefined);
    });
  });
  return {
    gone,
    async release() {
      guard.stdin.destroy();
      await gone;
      return said.includes('fired');
    },
  };
}
