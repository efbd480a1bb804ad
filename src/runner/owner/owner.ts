import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, unwatchFile, watchFile } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isInside } from '../../protocol/folders.ts';
import type { Root } from '../../protocol/runner.ts';
import { InstalledClis } from '../agents/installed-clis.ts';
import type { Environment } from '../agents/turn.ts';
import { templatesFolder } from '../attempt/prompt.ts';
import { isApiKey, readEnvFile } from '../env-file.ts';
import { errorMessage } from '../errors.ts';
import { realPathOrSame } from '../files.ts';
import type { Log } from '../log.ts';
import { SandboxSupport } from '../sandbox/support.ts';
import { parseSettings, type RunnerSettings } from '../settings.ts';
import { Stock } from '../workspace/prepared/stock.ts';
import {
  allRoots,
  isFolder,
  preparedFolder,
  rootsFile,
  type StartingRoots,
  type StoredRoot,
  scratchRoot,
  startingRoots,
  storedRoots,
  worktreesFolder,
} from '../workspace/roots.ts';
import { type AddedAgent, agentsFile, storedAgents } from './added-agents.ts';
import { guardsFor } from './guards.ts';

export const SHELL_IS_OFF = 'Shell jobs are off on this runner. To allow them, start it with BIFROST_SHELL=1.';

/** Files are polled, since change events do not come from every file system or survive every editor. */
const WATCH_INTERVAL_MS = 200;

export interface OwnerOptions {
  home: string;
  startFolder: string;
  /** Flags and the process's variables, without `.env`. */
  environment: Environment;
  /** It need not exist. */
  envFile: string;
  shellByDefault: boolean;
  /** The plane's. */
  url?: string;
  log: Log;
}

const only = (variables: Environment, wanted: (name: string) => boolean): Environment =>
  Object.fromEntries(Object.entries(variables).filter(([name]) => wanted(name)));

/** What the runner's owner has decided. Only API keys, added roots and added agents change while the runner runs. */
export class Owner {
  readonly home: string;
  readonly log: Log;
  readonly settings: RunnerSettings;
  readonly clis = new InstalledClis(
    () => this.environment,
    () => this.agents,
  );
  readonly sandboxSupport = new SandboxSupport(() => this.environment);
  /** The entries of the runs that this runner holds. It runs them outside any sandbox. */
  processFiles: string[] = [];
  readonly stock: Stock;
  roots: Root[];
  agents: AddedAgent[];
  credentialsStamp = randomUUID();
  private stored: StoredRoot[];
  private readonly startingRoots: StartingRoots;
  private readonly startingVariables: Environment;
  private fileVariables: Environment;
  private readonly activeGuards = new Set<() => void>();
  private readonly problems = new Set<string>();
  private onChange = () => {};

  constructor(readonly options: OwnerOptions) {
    this.home = options.home;
    this.log = options.log;
    this.fileVariables = readEnvFile(options.envFile);
    this.startingVariables = only(this.fileVariables, (name) => !isApiKey(name));
    this.settings = parseSettings(this.environment, options.shellByDefault);
    this.stock = new Stock(this.home, this.settings.preparedMb * 2 ** 20, this.log);
    mkdirSync(scratchRoot(this.home), { recursive: true, mode: 0o700 });
    this.startingRoots = startingRoots(this.home, this.settings.roots, options.startFolder);
    this.stored = storedRoots(this.home);
    this.agents = this.orNamed(() => storedAgents(this.home)) ?? [];
    this.roots = allRoots(this.startingRoots, this.stored);
    for (const { path } of this.startingRoots.listed) {
      if (!isFolder(path)) options.log.warn(`BIFROST_ROOTS lists ${path}, which is no folder. Create or correct it.`);
    }
  }

  get environment(): Environment {
    const { environment } = this.options;
    const fromFile = { ...this.startingVariables, ...only(this.fileVariables, isApiKey) };
    return { ...environment, ...only(fromFile, (name) => !environment[name]?.trim()) };
  }

  /** The added roots that hold the folder, the nearest first. */
  rootsAround(folder: string): StoredRoot[] {
    return this.stored.filter(({ path }) => isInside(folder, path)).sort((a, b) => b.path.length - a.path.length);
  }

  /** `.env`, and all of the home folder but where jobs work. */
  protectedPaths(): string[] {
    const home = realPathOrSame(this.home);
    const present = readdirSync(home).map((name) => join(home, name));
    const open = [scratchRoot(home), worktreesFolder(home)];
    const own = [rootsFile(home), agentsFile(home), templatesFolder(home), preparedFolder(home), ...present].filter(
      (path) => !open.includes(path),
    );
    return [...new Set([this.options.envFile, realPathOrSame(this.options.envFile), ...own])];
  }

  /** Where a token may be: the home folder's own files and those of deployments, and `.env` if it has one. */
  tokenPaths(): string[] {
    const files = readdirSync(this.home)
      .map((name) => join(this.home, name))
      .filter((path) => !isFolder(path));
    const envFile = this.fileVariables.BIFROST_TOKEN ? [this.options.envFile] : [];
    return [...files, join(this.home, 'deploy'), ...envFile].filter(existsSync).map(realPathOrSame);
  }

  /** Calls `onChange` whenever the roots, the agents or the credentials stamp change, until the returned function is called. */
  watch(onChange: () => void): () => void {
    this.onChange = onChange;
    const files = [this.options.envFile, rootsFile(this.home), agentsFile(this.home)];
    const refresh = () => this.refresh();
    for (const file of files) watchFile(file, { interval: WATCH_INTERVAL_MS }, refresh);
    return () => {
      for (const file of files) unwatchFile(file, refresh);
    };
  }

  /** A file that cannot be read is named, and what it said before still holds. */
  refresh(): void {
    for (const undo of this.activeGuards) undo();
    const variables = this.orNamed(() => readEnvFile(this.options.envFile)) ?? this.fileVariables;
    this.stored = this.orNamed(() => storedRoots(this.home)) ?? this.stored;
    const roots = allRoots(this.startingRoots, this.stored);
    const agents = this.orNamed(() => storedAgents(this.home)) ?? this.agents;
    const hasNewAgents = !isDeepStrictEqual(agents, this.agents);
    const hasNewVariables = !isDeepStrictEqual(variables, this.fileVariables);
    if (!hasNewVariables && !hasNewAgents && isDeepStrictEqual(roots, this.roots)) return;
    // An agent that is added again may have been given a key.
    if (hasNewVariables || hasNewAgents) this.credentialsStamp = randomUUID();
    this.fileVariables = variables;
    this.roots = roots;
    this.agents = agents;
    this.onChange();
  }

  /** Runs an agent that may write in `folder`, and undoes changes to settings there, with a warning for each. */
  async guarding<Result>(folder: string, warnings: string[], run: () => Promise<Result>): Promise<Result> {
    const guards = guardsFor(folder, this.home, this.options.envFile);
    const warn = (warning: string | undefined) => {
      if (!warning || warnings.includes(warning)) return;
      warnings.push(warning);
      this.log.warn(warning);
    };
    const undo = () => {
      for (const guard of guards) {
        try {
          warn(guard());
        } catch (error) {
          warn(`The runner could not check its settings after an agent could write to them: ${errorMessage(error)}`);
        }
      }
    };
    this.activeGuards.add(undo);
    try {
      return await run();
    } finally {
      this.refresh();
      this.activeGuards.delete(undo);
    }
  }

  private orNamed<Value>(read: () => Value): Value | undefined {
    try {
      return read();
    } catch (error) {
      const problem = errorMessage(error);
      if (!this.problems.has(problem)) this.log.warn(problem);
      this.problems.add(problem);
      return undefined;
    }
  }
}
