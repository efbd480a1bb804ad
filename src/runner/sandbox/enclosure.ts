// The sandbox of one command, from the rules to the line that starts it, and the warnings once it has ended.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { shellWord } from '../../protocol/text.ts';
import type { Command } from '../agents/launch.ts';
import { Secrets } from '../agents/secrets.ts';
import type { TurnListener, TurnRequest } from '../agents/turn.ts';
import { errorMessage } from '../errors.ts';
import { realPathOrSame, removeAll } from '../files.ts';
import { INNER_VARIABLE } from '../process/tree.ts';
import { cachesOf, folderName } from '../workspace/worktree/records.ts';
import { type CliNeeds, userHome } from './cli-needs.ts';
import { inUse, sandboxFolder } from './folders.ts';
import { Home } from './home.ts';
import { Keeper } from './keeper.ts';
import type { Opening } from './messages.ts';
import { allowedHosts, localServices, loopbackLines, networkConfig, noteSetupHosts } from './network.ts';
import { filesystemConfig, isInAny, pathRules, workspaceOf } from './paths.ts';
import { clearPlaceholders, holdPlaces, isPlaceholder } from './placeholders.ts';
import type { SandboxPlan } from './plan.ts';
import { Refusals, type Scene } from './refusals.ts';
import { GIT_LOGIN, type Surroundings, surroundingsOf } from './repository.ts';
import { reservedPlaces, steeringFiles, watchSteering } from './steering.ts';
import { findTool, isLinux, NoSandbox } from './support.ts';
import { installationOf, toolchains } from './toolchains.ts';
import { sandboxVariables } from './variables.ts';

export type Confined = Omit<TurnRequest, 'prompt'> & { sandbox: SandboxPlan; prompt?: string };

type Program = Pick<Command, 'file' | 'args' | 'variables'>;

/** What to launch in the program's place. */
export interface Wrapped {
  file: string;
  args: string[];
  environment: Record<string, string>;
  isWrapped: true;
}

interface Furnishing {
  home: Home;
  keeper: Keeper;
  needs?: CliNeeds;
  /** Programs and settings that the command may read. */
  tools: string[];
}

/** Call `furnish`, then `wrap`, and in any case `close`. */
export class Enclosure {
  /** For the files that the runner makes for the command. */
  readonly scratch: string;
  private readonly folder: string;
  private readonly refusals = new Refusals();
  private readonly undo: (() => unknown)[] = [];
  private furnishing?: Furnishing;
  private scene?: Scene;

  constructor(private readonly request: Confined) {
    this.folder = join(sandboxFolder(request.stateFolder, 'commands'), randomUUID());
    this.scratch = join(this.folder, 'scratch');
    if (request.backend === 'shell') this.refusals.asked(request.prompt ?? '');
  }

  /** Passes all on, and learns from it what the job was refused, and which session its home has. */
  overhearing(listener: TurnListener): TurnListener {
    return {
      ...listener,
      output: (output) => {
        if (output.type === 'tool') this.refusals.asked(output.text);
        else this.refusals.printed(output.text);
        listener.output(output);
      },
      session: (id) => {
        this.furnishing?.home.keepFor(this.request, id);
        listener.session?.(id);
      },
    };
  }

  /** Gives the command's home folder. `needs` are an agent CLI's. */
  furnish(needs?: CliNeeds): string {
    const { request } = this;
    const { sandbox: plan, environment } = request;
    this.undo.push(() => removeAll(this.folder));
    const home = needs ? Home.ofSession(request, needs, request.resumeSessionId) : new Home(join(this.folder, 'home'));
    this.undo.push(() => home.leave());
    const tools = toolchains(environment);
    this.furnishing = { home, needs, tools, keeper: Keeper.take(request.stateFolder, environment) };
    home.mirror([...tools, ...plan.readable, ...plan.writable], userHome(environment));
    const settings = Object.entries(needs?.settings ?? {}).filter(
      ([, path]) => !isInAny(realPathOrSame(path), [plan.bifrostHome, plan.envFile]),
    );
    tools.push(
      ...home.furnish(Object.fromEntries(settings), needs?.login),
      ...(needs?.programs ?? []).flatMap(installationOf),
    );
    return home.folder;
  }

  async wrap(program: Program): Promise<Wrapped> {
    const { furnishing } = this;
    try {
      if (!furnishing) throw new Error('it has no home');
      const line = await furnishing.keeper.open(await this.opening(program, furnishing));
      // Shells run outside the filter on the way in. They get nothing that a job could steer, and read no .bashrc.
      const environment = { PATH: '/usr/bin:/bin', HOME: userHome(this.request.environment), SHLVL: '2' };
      return { file: '/bin/sh', args: ['-c', `exec ${line}`], environment, isWrapped: true };
    } catch (error) {
      throw new NoSandbox(`its sandbox could not be made: ${errorMessage(error)}.`);
    }
  }

  /** Once the command's whole tree is gone. Never rejects. */
  async close(): Promise<void> {
    const { sandbox, stateFolder, environment } = this.request;
    const report = async () => {
      const closed = await this.furnishing?.keeper.close();
      if (!closed || !this.scene) return;
      noteSetupHosts(stateFolder, sandbox, closed.reachedOnInternet);
      const secrets = new Secrets(environment);
      for (const warning of this.refusals.warnings(closed, this.scene)) sandbox.warn(secrets.mask(warning));
    };
    for (const step of [report, ...this.undo.toReversed()]) {
      try {
        await step();
      } catch (error) {
        sandbox.warn(`The runner could not tidy up after the sandbox: ${errorMessage(error)}`);
      }
    }
  }

  /** Only jobs that share their files anyway share their package caches. */
  private caches(around?: Surroundings): string {
    const { folder, permissions, stateFolder } = this.request;
    if (around?.isJobsWorktree) return cachesOf(around.top);
    const name = folderName(basename(folder), `${folder}\0${permissions === 'read'}`);
    return join(sandboxFolder(stateFolder, 'caches'), name);
  }

  private async guardSteeringFiles(around?: Surroundings): Promise<string[]> {
    const { folder, sandbox: plan, stateFolder } = this.request;
    const reserved = reservedPlaces(folder, plan, around);
    this.undo.push(holdPlaces(reserved, stateFolder));
    const found = await steeringFiles(folder, around);
    // Those of a job in a subfolder would go when it ends, and no sandbox starts if one of its paths has gone.
    this.undo.push(
      holdPlaces(
        found.filter((path) => !reserved.includes(path) && isPlaceholder(path)),
        stateFolder,
      ),
    );
    const steering = [...reserved, ...found];
    this.undo.push(watchSteering(workspaceOf(folder, around), steering, plan));
    return steering;
  }

  private async opening(program: Program, { home, needs, tools }: Furnishing): Promise<Opening> {
    const { request } = this;
    const { sandbox: plan, folder, environment, attachmentsFolder } = request;
    if (realPathOrSame(folder) !== folder) throw new Error(`${folder} has become a link`);
    if (plan.homes.includes(folder))
      throw new Error(`${folder} is the home folder, which it must hide. Give another cwd`);
    const around = await surroundingsOf(folder, plan, environment);
    const own = {
      home: home.folder,
      temporary: inUse(join(this.folder, 'tmp')),
      caches: inUse(this.caches(around)),
      scratch: inUse(this.scratch),
    };
    home.write('.gitconfig', `${around?.settings ?? ''}[lfs]\nstorage = ${JSON.stringify(own.temporary)}\n`);
    // A worktree is the job's own, so its setup and its checks may write there though its agent may not.
    const writesFolder = request.permissions !== 'read' || Boolean(around?.isJobsWorktree && plan.step);
    const script = join(realPathOrSame(this.folder), 'start.sh');
    const rules = pathRules(
      {
        ...{ folder, writesFolder, around },
        steering: writesFolder ? await this.guardSteeringFiles(around) : [],
        tools: [...tools, ...installationOf(program.file)],
        own: { readable: [script, attachmentsFolder ?? []].flat(), writable: Object.values(own) },
      },
      plan,
      environment,
    );

    const hosts = allowedHosts(request, needs);
    const services = localServices(hosts, plan);
    const [bwrapPath, socatPath] = [findTool('bwrap', environment), findTool('socat', environment)];
    const variables = { ...sandboxVariables(request, needs, own), ...program.variables, [INNER_VARIABLE]: '1' };
    const lines = [
      ...(isLinux && socatPath ? loopbackLines(services, socatPath) : ['export NO_PROXY= no_proxy=']),
      `cd ${shellWord(folder)} || exit`,
      ...Object.entries(variables).map(([name, value]) => `export ${shellWord(`${name}=${value}`)}`),
      `exec ${[program.file, ...program.args].map(shellWord).join(' ')}`,
    ];
    if (lines.some((line) => line.includes('\0'))) throw new Error('its text or a variable holds a NUL character');
    writeFileSync(script, `${lines.join('\n')}\n`, { mode: 0o600 });

    this.scene = {
      ...{ plan, rules, folder, ownersHome: userHome(environment), home: own.home, own: Object.values(own) },
      gitFolders: around?.gitFolders ?? [],
      ports: [...services.keys()],
      quietHosts: needs?.quietHosts,
    };
    const masked = (around?.withLogins ?? []).map((path) => ({
      ...{ path, extract: GIT_LOGIN, injectHosts: [] },
      ...({ mode: 'mask', onExtractNoMatch: 'deny' } as const),
    }));
    return {
      command: `. ${shellWord(script)}`,
      reachesInternet: plan.step === 'setup',
      config: {
        ...{ bwrapPath, socatPath },
        filesystem: filesystemConfig(rules),
        network: networkConfig(hosts, plan),
        credentials: { files: masked },
      },
    };
  }
}

/** For a runner's start, once the processes of an earlier one are gone. */
export async function clearSandboxes(stateFolder: string): Promise<void> {
  clearPlaceholders(stateFolder);
  await removeAll(sandboxFolder(stateFolder, 'commands'));
}
