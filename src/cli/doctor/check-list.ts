import { byAgentBackend } from '../../protocol/backends.ts';
import { checkAddedAgents } from './checks/added-agents.ts';
import { agentCheck } from './checks/agent-cli.ts';
import { checkClock } from './checks/clock.ts';
import { checkDatabase } from './checks/database.ts';
import { checkDisk } from './checks/disk.ts';
import { checkEnvFile } from './checks/env-file.ts';
import { checkForges } from './checks/forges.ts';
import { checkGit } from './checks/git.ts';
import { checkHolds } from './checks/holds.ts';
import { checkHome } from './checks/home.ts';
import { checkHooks } from './checks/hooks.ts';
import { checkJobs } from './checks/jobs.ts';
import { checkJournals } from './checks/journals.ts';
import { checkNode } from './checks/node.ts';
import { checkPlane } from './checks/plane.ts';
import { checkPort } from './checks/port.ts';
import { checkRoots } from './checks/roots.ts';
import { checkRunners } from './checks/runners.ts';
import { checkRuns } from './checks/runs.ts';
import { checkSandbox } from './checks/sandbox.ts';
import { checkService } from './checks/service.ts';
import { checkSettings } from './checks/settings.ts';
import { checkSystem } from './checks/system.ts';
import { checkToken } from './checks/token.ts';
import { checkVersions } from './checks/versions.ts';
import type { Check } from './finding.ts';

/** By the name that their findings have, in the order that they are shown. */
export const CHECKS: Record<string, Check> = {
  system: checkSystem,
  node: checkNode,
  git: checkGit,
  env: checkEnvFile,
  settings: checkSettings,
  home: checkHome,
  disk: checkDisk,
  roots: checkRoots,
  ...byAgentBackend(agentCheck),
  agents: checkAddedAgents,
  sandbox: checkSandbox,
  hooks: checkHooks,
  service: checkService,
  port: checkPort,
  plane: checkPlane,
  token: checkToken,
  versions: checkVersions,
  clock: checkClock,
  database: checkDatabase,
  runners: checkRunners,
  holds: checkHolds,
  forges: checkForges,
  jobs: checkJobs,
  runs: checkRuns,
  journals: checkJournals,
};
