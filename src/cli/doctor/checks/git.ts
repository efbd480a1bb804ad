import { type Check, fault, fine } from '../finding.ts';
import { findProgram, jobEnvironment, versionOf } from '../program-version.ts';

const INSTALL: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'xcode-select --install',
  win32: 'winget install Git.Git',
};

export const checkGit: Check = async ({ settings }) => {
  const environment = jobEnvironment(settings);
  const path = findProgram('git', environment);
  if (path) return [fine(await versionOf(path, environment))];
  const fix = `Install it, as with: ${INSTALL[process.platform] ?? 'sudo apt install git'}`;
  return [fault('git is not on PATH. Worktrees need it, and so do most agents.', fix)];
};
