import { isOlder, OLDEST_GIT } from '../../../runner/workspace/git/repository.ts';
import { type Check, type Finding, fault, fine } from '../finding.ts';
import { findProgram, jobEnvironment, versionOf } from '../program-version.ts';

const INSTALL = process.platform === 'darwin' ? 'xcode-select --install' : 'sudo apt install git';

function judge(said: string, path: string): Finding {
  if (!isOlder(/\d[\d.]*/.exec(said)?.[0] ?? '0', OLDEST_GIT)) return fine(said);
  return fault(`${path} is ${said}, which is too old for worktrees.`, `Install git ${OLDEST_GIT} or later.`);
}

export const checkGit: Check = async ({ settings }) => {
  const environment = jobEnvironment(settings);
  const path = findProgram('git', environment);
  if (path) return [judge(await versionOf(path, environment), path)];
  const fix = `Install it, as with: ${INSTALL}`;
  return [fault('git is not on PATH. Worktrees need it, and so do most agents.', fix)];
};
