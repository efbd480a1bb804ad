import type { Environment } from '../../agents/turn.ts';
import { GitError, type Launch, launchGit } from './launch.ts';
import { type ConfigEntry, plainVariables, type Setting, safeVariables } from './variables.ts';

/** These read no file of a worktree, move no ref and reach no remote, so no setting gives them a program to run. */
const INERT = /^(cat-file|check-attr|check-ref-format|for-each-ref|ls-files|ls-tree|merge-base|rev-list|rev-parse)$/;

/** What all the git commands of one job or landing have in common. */
export interface GitHost extends Pick<Launch, 'stateFolder'> {
  environment: Environment;
  /** The repository's own filters, as they were when the owner trusted them. */
  filters?: Setting[];
}

export interface IndexEntry {
  mode: string;
  id: string;
  stage: string;
  path: string;
  /** Marked assume-unchanged or skip-worktree, so git does not look at the file. */
  isHidden: boolean;
}

interface GitOptions extends Omit<Launch, 'stateFolder'> {
  settings?: Setting[];
  variables?: Environment;
}

/** Git in one folder, running none of the repository's code. */
export class Git {
  private readonly variables: Environment;

  /** With `gitDir`, the folder's own `.git` is not read. With `store`, new objects go there and not into the repository. */
  constructor(
    readonly folder: string,
    readonly host: GitHost,
    gitDir?: string,
    indexFile?: string,
    store?: { objects: string; beside: string },
  ) {
    const place = { ...(gitDir && { GIT_DIR: gitDir, GIT_WORK_TREE: folder }), GIT_INDEX_FILE: indexFile };
    const objects = store && {
      GIT_OBJECT_DIRECTORY: store.objects,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(store.beside),
    };
    this.variables = { ...plainVariables(host.environment), ...place, ...objects };
  }

  async version(): Promise<string> {
    return /\d[\d.]*/.exec(String(await launchGit(['version'], this.folder, this.variables)))?.[0] ?? '0';
  }

  async config(): Promise<ConfigEntry[]> {
    const listed = await launchGit(['config', '--list', '--show-scope', '-z'], this.folder, this.variables);
    const entries = [...listed.toString().matchAll(/([^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g)];
    return entries.map(([, scope, key = '', value = 'true']) => {
      // It could not be spelt again, to override it.
      if (/^(filter|merge|hook|lfs|credential)\..*\uFFFD/s.test(key)) {
        throw new Error(`The git setting ${key} is not UTF-8. Remove it with: git config --edit`);
      }
      return { key, value, isRepositorys: scope === 'local' || scope === 'worktree' };
    });
  }

  /** The config is read each time, since an agent may have changed it. */
  async bytes(args: string[], { settings = [], variables, ...launch }: GitOptions = {}): Promise<Buffer> {
    const { filters = [], stateFolder } = this.host;
    const isInert = INERT.test(args[0] ?? '');
    const safe = isInert
      ? { ...safeVariables(this.variables, [], settings), GIT_ALLOW_PROTOCOL: 'none' }
      : safeVariables(this.variables, await this.config(), [...filters, ...settings]);
    const all = { ...this.variables, ...safe, ...variables };
    return launchGit(args, this.folder, all, { ...launch, ...(!isInert && { stateFolder }) });
  }

  async run(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, '');
  }

  async lines(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).split('\n').filter(Boolean);
  }

  /** Undefined where git says no. */
  ask(args: string[], options?: GitOptions): Promise<string | undefined> {
    return this.run(args, options).catch((error) => {
      if (error instanceof GitError) return undefined;
      throw error;
    });
  }

  commitOf(name: string): Promise<string | undefined> {
    return this.ask(['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`]);
  }

  treeOf(commit: string): Promise<string> {
    return this.run(['rev-parse', `${commit}^{tree}`]);
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    return (await this.ask(['merge-base', '--is-ancestor', ancestor, commit])) !== undefined;
  }

  /** Those of the commits that no other contains, in their order. */
  async independent(commits: string[]): Promise<string[]> {
    const distinct = [...new Set(commits)];
    if (distinct.length < 2) return distinct;
    const tips = await this.lines(['merge-base', '--independent', ...distinct]);
    return distinct.filter((commit) => tips.includes(commit));
  }

  /** Moves a ref only if it is still at `from`. With no `from`, only if it does not exist. */
  async moveRef(ref: string, to: string, from: string | undefined): Promise<void> {
    await this.run(['update-ref', '--no-deref', '-m', 'bifrost', ref, to, from ?? '']);
  }

  /** What a command lists with `-z`, a character for each byte, so that any file name survives. See `paths.ts`. */
  async fields([command = '', ...args]: string[], options?: GitOptions): Promise<string[]> {
    return (await this.bytes([command, '-z', ...args], options)).toString('latin1').split('\0').slice(0, -1);
  }

  /** The same, for a command that reads its paths from stdin. With none, it is not launched. */
  async fieldsFor(paths: string[], args: string[], options?: GitOptions): Promise<string[]> {
    if (paths.length === 0) return [];
    return this.fields(args, { ...options, input: Buffer.from(`${paths.join('\0')}\0`, 'latin1') });
  }

  /** Has the index notice files that were touched and not changed. */
  async refresh(): Promise<void> {
    await this.ask(['update-index', '-q', '--ignore-submodules', '--refresh']);
  }

  /** The tracked files that differ from `commit`. Submodules are not looked into. */
  async editedSince(commit: string): Promise<string[]> {
    await this.refresh();
    return this.fields(['diff-index', '--name-only', '--ignore-submodules=all', commit]);
  }

  /** The value that `.gitattributes` gives each of the paths that has one. `-name` gives `whenUnset`. */
  async attribute(name: string, paths: string[], whenUnset = ''): Promise<Map<string, string>> {
    const fields = await this.fieldsFor(paths, ['check-attr', '--stdin', name]);
    const valueAt = (index: number) => fields[index * 3 + 2]?.replace(/^unset$/, whenUnset) ?? '';
    const values = paths.map((path, index): [string, string] => [path, valueAt(index)]);
    return new Map(values.filter(([, value]) => !/^(unspecified|set|)$/.test(value)));
  }

  /** The index. A path in conflict has an entry for each of its stages. */
  async entries(): Promise<IndexEntry[]> {
    return (await this.fields(['ls-files', '--stage', '-v'])).map((entry) => {
      const [, tag = '', mode = '', id = '', stage = '', path = ''] = /^(.) (\d+) (\w+) (\d)\t(.*)$/s.exec(entry) ?? [];
      return { mode, id, stage, path, isHidden: /[a-zS]/.test(tag) };
    });
  }
}
