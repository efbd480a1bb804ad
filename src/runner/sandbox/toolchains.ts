// What of the home folder is programs, and so may be read.
import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import type { Environment } from '../agents/turn.ts';
import { realPathOrSame } from '../files.ts';
import { userHome } from './cli-needs.ts';
import { libraryFolder, searchFolders } from './support.ts';

/** Never a whole folder that also holds a registry's token, as `.cargo` does. */
const IN_HOME = [
  ...['.nvm', '.volta', '.fnm', '.nodenv', '.bun/bin', '.deno/bin', '.asdf', '.tool-versions', '.nix-profile'],
  ...['.pyenv', '.rbenv', '.rvm', '.rustup', '.cargo/bin', '.sdkman', '.ghcup', '.opam', '.dotnet', 'go/bin', 'sdk'],
  ...['miniconda3', 'anaconda3', 'miniforge3', 'micromamba', '.linuxbrew', '.local/bin', '.local/lib'],
  ...['mise', 'fnm', 'pipx', 'uv/python', 'uv/tools', 'pnpm/global'].map((name) => `.local/share/${name}`),
  ...['.config/git/ignore', '.config/git/attributes'],
];

/** These name a toolchain's folder, or certificates to trust. */
export const TOOLCHAIN_VARIABLE =
  /^(JAVA_HOME|GOROOT|RUSTUP_HOME|(PYENV|RBENV|DOTNET)_ROOT|NVM_DIR|VOLTA_HOME|ASDF_(DATA_)?DIR|CONDA_PREFIX|SDKROOT|DEVELOPER_DIR|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|PIP_CERT)$/;

const BESIDE_BIN = ['lib', 'lib64', 'libexec', 'include', 'pyvenv.cfg'];

const withItsLibraries = (folder: string): string[] =>
  basename(folder) === 'bin' ? [folder, ...BESIDE_BIN.map((name) => join(dirname(folder), name))] : [folder];

/** A program, with the packages that it was installed among. */
export function installationOf(program: string): string[] {
  const real = realPathOrSame(program);
  const packages = [program, real].flatMap((path) => /^.*?\/node_modules(?=\/)/.exec(path)?.[0] ?? []);
  if (packages.length > 0) return [program, ...packages];
  return [program, real, ...(basename(dirname(real)) === 'bin' ? withItsLibraries(dirname(real)) : [])];
}

export function toolchains(environment: Environment): string[] {
  const named = Object.entries(environment).flatMap(([name, path = '']) => (TOOLCHAIN_VARIABLE.test(name) ? path : []));
  return [
    ...IN_HOME.map((name) => join(userHome(environment), name)),
    ...searchFolders(environment).flatMap(withItsLibraries),
    ...named.filter(isAbsolute),
    ...installationOf(process.execPath),
    libraryFolder(),
  ].filter((path) => existsSync(path));
}
