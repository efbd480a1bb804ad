// Whether a job is confined, and what its runner's owner lets into its sandbox.
import { userInfo } from 'node:os';
import { isAbsolute } from 'node:path';
import type { Assignment } from '../../protocol/exchange.ts';
import { isInside } from '../../protocol/folders.ts';
import { narrowHosts } from '../../protocol/sandbox.ts';
import { ofEveryAdapter } from '../agents/adapters.ts';
import type { Environment, TurnRequest } from '../agents/turn.ts';
import { realPathOrSame } from '../files.ts';
import type { Owner } from '../owner/owner.ts';
import { letsJobsRunCode } from '../settings.ts';
import { userHome } from './cli-needs.ts';

const MOVED_FROM_HOME = ['XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_STATE_HOME', 'XDG_RUNTIME_DIR', 'GNUPGHOME'];

/** Its paths are real ones. */
export interface SandboxPlan {
  /** The root that the job's folder is in, or its clone. */
  project: string;
  /** The folder to name in `bifrost root add`. */
  root?: string;
  bifrostHome: string;
  envFile: string;
  /** The home folder, and what has been moved out of it. */
  homes: string[];
  readable: string[];
  writable: string[];
  variables: string[];
  hosts: string[];
  /** The owner's, before the job narrowed them. */
  ownersHosts: string[];
  planeUrl?: string;
  /** The process files of the runs that this runner holds. */
  processFiles(): string[];
  /** Whether the owner lets jobs run code beyond their level. */
  mayRunCode: boolean;
  /**
   * Set for a line that serves the job. A `setup` may reach the internet. A `later_setup` runs what an agent has written,
   * and so reaches only the hosts that the project's setups have reached before.
   */
  step?: 'setup' | 'later_setup' | 'check';
  warn(warning: string): void;
}

export const runsAnyCommand = ({ sandbox, permissions }: Pick<TurnRequest, 'sandbox' | 'permissions'>): boolean =>
  permissions === 'edit' && sandbox?.mayRunCode === true;

/** A job that has been confined stays so, whatever its runner's setting is by now. */
export const isConfined = ({ payload, work }: Assignment, { settings }: Owner): boolean =>
  Boolean(payload.sandbox || work.sandboxed) || settings.sandbox === 'always';

function homesOf(environment: Environment): string[] {
  const names = [...MOVED_FROM_HOME, ...ofEveryAdapter(({ variables }) => variables.locations)];
  const homes = [userHome(environment), ...names.flatMap((name) => environment[name] ?? [])];
  try {
    homes.push(userInfo().homedir);
  } catch {
    // A container's user may have no entry of its own.
  }
  return [...new Set(homes.filter(isAbsolute).map(realPathOrSame))].filter((path) => path !== '/');
}

/** Undefined for a job that is not confined. `folder` is in the owner's checkout, or is a clone. */
export function sandboxPlan(
  assignment: Assignment,
  folder: string,
  owner: Owner,
  warnings: string[],
): SandboxPlan | undefined {
  const { settings, environment } = owner;
  if (!isConfined(assignment, owner)) return undefined;
  const asked = assignment.payload.sandbox;
  const warn = (warning: string) => void (warnings.includes(warning) || warnings.push(warning));
  const ownersHosts = settings.sandboxHosts;
  const { hosts, refused } = narrowHosts(ownersHosts, typeof asked === 'object' ? asked.hosts : undefined);
  if (refused.length > 0) {
    warn(
      `The job asked for ${refused.join(', ')}, but sandbox.hosts can only narrow the runner's list. To allow more, add to BIFROST_SANDBOX_HOSTS on the runner.`,
    );
  }
  const [root] = owner.roots
    .flatMap(({ path }) => (isInside(folder, path) ? path : []))
    .sort((a, b) => b.length - a.length);
  const added = owner.rootsAround(folder);
  return {
    ...{ root, hosts, ownersHosts, warn },
    project: root ?? folder,
    bifrostHome: realPathOrSame(owner.home),
    envFile: realPathOrSame(owner.options.envFile),
    homes: homesOf(environment),
    readable: added.flatMap(({ sandboxRead = [] }) => sandboxRead),
    writable: added.flatMap(({ sandboxWrite = [] }) => sandboxWrite),
    variables: added.flatMap(({ sandboxEnv = [] }) => sandboxEnv),
    planeUrl: owner.options.url,
    processFiles: () => owner.processFiles,
    mayRunCode: letsJobsRunCode(settings),
  };
}
