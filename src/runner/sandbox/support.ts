// Whether this machine can confine a job, and if not, what it lacks.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import which from 'which';
import type { Environment } from '../agents/turn.ts';

export const INSTALL_SANDBOX = 'sudo apt install bubblewrap socat ripgrep';

const PACKAGES = { bwrap: 'bubblewrap', socat: 'socat', rg: 'ripgrep' };
const TRIAL_MS = 20_000;

export const isLinux = process.platform === 'linux';

/** The library's own folder, which has programs that run inside. */
export const libraryFolder = (): string =>
  dirname(createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime/package.json'));

/** A relative entry would find programs in the job's folder. */
export const searchFolders = ({ PATH = '' }: Environment): string[] => PATH.split(delimiter).filter(isAbsolute);

export function findTool(name: string, environment: Environment): string | undefined {
  const path = searchFolders(environment).join(delimiter);
  return (path && which.sync(name, { path, nothrow: true })) || undefined;
}

/** Starts `true` with the namespaces and the filter that the library gives a job. */
function trialFault(bwrap: string): string | undefined {
  const filter = join(libraryFolder(), 'vendor', 'seccomp', process.arch, 'apply-seccomp');
  if (!existsSync(filter)) {
    return `The sandbox cannot block sockets on a processor of the kind ${process.arch}. Use a runner on x64 or arm64.`;
  }
  const mounts = '--ro-bind / / --dev /dev --proc /proc --unshare-user --unshare-net --unshare-pid --cap-drop ALL';
  const asRoot = process.geteuid?.() === 0 ? ['--cap-add', 'CAP_SETFCAP'] : [];
  const args = [...mounts.split(' '), ...asRoot, '--', filter, '/bin/sh', '-c', ':'];
  const { status, stderr, error } = spawnSync(bwrap, args, { cwd: '/', env: {}, encoding: 'utf8', timeout: TRIAL_MS });
  if (status === 0) return undefined;
  const said = error?.message ?? stderr.trim().split('\n', 1)[0]?.slice(0, 300);
  return `The sandbox needs user namespaces, which this machine refuses (${said}). Allow them: on Ubuntu with sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0, elsewhere with sudo sysctl user.max_user_namespaces=10000, and for a container in its security options.`;
}

/** No sandbox could be made, so nothing has run. */
export class NoSandbox extends Error {}

export class SandboxSupport {
  /** What was missing at the last look, and the fix. */
  fault?: string;
  /** The bubblewrap that has passed its trial. */
  private proven?: string;

  constructor(private readonly environment: () => Environment) {}

  /** Looks afresh, so that mending a fault needs no restart. */
  look(): string | undefined {
    this.fault = process.platform === 'darwin' ? undefined : this.faultOnLinux();
    return this.fault;
  }

  private faultOnLinux(): string | undefined {
    if (!isLinux) return 'The sandbox needs Linux or macOS. On Windows, start the runner in WSL 2.';
    const environment = this.environment();
    const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (findTool(program, environment) ? [] : name));
    if (missing.length > 0)
      return `The sandbox needs ${missing.join(' and ')}, which the runner's PATH lacks. Run: ${INSTALL_SANDBOX}`;
    const bwrap = findTool('bwrap', environment) ?? '';
    const fault = bwrap === this.proven ? undefined : trialFault(bwrap);
    if (!fault) this.proven = bwrap;
    return fault;
  }
}
