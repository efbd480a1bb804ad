// The folders that jobs may work in. A root's symlinks are resolved once, when its owner names it, so a job that
// later swaps a folder for a symlink gains nothing.
import { mkdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { Name, quoted } from '../../protocol/fields.ts';
import { isInside } from '../../protocol/folders.ts';
import { Root } from '../../protocol/runner.ts';
import { shellWord } from '../../protocol/text.ts';
import { BadSetting } from '../errors.ts';
import { readOptionalText, realPathOrSame } from '../files.ts';

const SCRATCH = 'scratch';

/** An MCP server, as a project's `file` had it when the owner trusted it. */
const TrustedServer = z.object({ name: z.string(), file: z.string(), definition: z.record(z.string(), z.unknown()) });
export type TrustedServer = z.infer<typeof TrustedServer>;

/** What an owner may say of an added root. The plane is told none of it, as a setup line may hold a secret. */
const RootOptions = z.object({
  /** How worktrees are prepared, where a job does not say. */
  setup: z.string().optional(),
  copy: z.array(z.string()).optional(),
  /** All of the repository that the result of `setup` depends on. */
  setupNeeds: z.array(z.string()).optional(),
  /** The settings of the repository's filters, as they were when the owner trusted them. */
  trustedFilters: z.array(z.tuple([z.string(), z.string()])).optional(),
  trustedServers: z.array(TrustedServer).optional(),
  /** The branches that changes may land on. */
  land: z.array(z.string()).optional(),
  /** Checks of one repository wait for each other. */
  serialChecks: z.boolean().optional(),
  /** What a sandbox gets beyond the usual: absolute paths, and the names of variables. */
  sandboxRead: z.array(z.string()).optional(),
  sandboxWrite: z.array(z.string()).optional(),
  sandboxEnv: z.array(z.string()).optional(),
});
export type RootOptions = z.infer<typeof RootOptions>;

const StoredRoot = Root.extend(RootOptions.shape);
export type StoredRoot = z.infer<typeof StoredRoot>;

export const optionsOf = (root: StoredRoot): RootOptions => RootOptions.parse(root);

export const rootsFile = (home: string): string => join(home, 'roots.json');

export const scratchRoot = (home: string): string => join(home, 'workspace');

export const worktreesFolder = (home: string): string => join(home, 'worktrees');

/** Beside the worktrees, since what is in it must be on their disk to be moved into one. */
export const preparedFolder = (home: string): string => join(worktreesFolder(home), '.prepared');

export const clonesFolder = (home: string): string => join(home, 'clones');

export const isFolder = (path: string): boolean => {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
};

/** Whether a real path is among Bifrost's own files, where no job works. */
export const isPrivate = (path: string, home: string): boolean =>
  isInside(path, realPathOrSame(resolve(home))) && !isInside(path, realPathOrSame(resolve(scratchRoot(home))));

function rootAt(typedPath: string, cwd: string, name?: string): Root {
  const alias = resolve(
    cwd,
    typedPath.replace(/^~(?=$|[\\/])/, () => homedir()),
  );
  const path = realPathOrSame(alias);
  const fromBaseName = basename(alias)
    .replace(/[^\p{L}\p{N}_.+ -]/gu, '-')
    .replace(/^[.+ -]+/, '')
    .slice(0, 90)
    .trim();
  return { name: name ?? (fromBaseName || 'root'), path, ...(alias !== path && { alias }) };
}

/** Reads `[NAME=]PATH`. A name has no slash, so `./a=b` is a path. With no name, a known folder keeps its own. */
export function parseRoot(typed: string, cwd: string, known: Root[] = []): Root {
  const [, name, path] = /^([^=\\/]*)=(.*)$/s.exec(typed) ?? [];
  if (!(path ?? typed).trim())
    throw new BadSetting(`The root ${quoted(typed)} has no folder. Write it as [NAME=]PATH.`);
  if (path === undefined) {
    const root = rootAt(typed, cwd);
    return { ...root, name: known.find((each) => each.path === root.path)?.name ?? root.name };
  }
  const checked = Name.safeParse(name);
  if (!checked.success) throw new BadSetting(`A root's name ${checked.error.issues[0]?.message}`);
  return rootAt(path.trim(), cwd, checked.data);
}

export function storedRoots(home: string): StoredRoot[] {
  const text = readOptionalText(rootsFile(home));
  if (!text?.trim()) return [];
  try {
    return z.array(StoredRoot).parse(JSON.parse(text));
  } catch {
    throw new Error(`${rootsFile(home)} is damaged. Delete it, then add each root again with: bifrost root add PATH`);
  }
}

export function storeRoots(home: string, roots: StoredRoot[]): void {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(rootsFile(home), `${JSON.stringify(roots, null, 2)}\n`, { mode: 0o600 });
}

/** Adding a folder again keeps the options that are not given. An empty one is cleared. */
export function addRoot(home: string, typed: string, cwd: string, given: RootOptions = {}): StoredRoot {
  const stored = storedRoots(home);
  const root = parseRoot(typed, cwd, stored);
  if (!isFolder(root.path)) throw new Error(`There is no folder at ${root.path}. Check the path, or create it first.`);
  if (isPrivate(root.path, home)) {
    throw new Error(`${root.path} holds Bifrost's own files (BIFROST_HOME), so no job may work there. Choose another.`);
  }
  const earlier = stored.find(({ path }) => path === root.path);
  const others = stored.filter((each) => each !== earlier);
  const holder = root.name === SCRATCH ? scratchRoot(home) : others.find(({ name }) => name === root.name)?.path;
  if (holder) {
    const command = `bifrost root add ${shellWord(`NAME=${root.path}`)}`;
    throw new Error(`The root ${quoted(root.name)} is already ${holder}. Give this one another name: ${command}`);
  }
  const options = RootOptions.parse({ ...earlier, ...given });
  const listed = (entries?: string[]) => entries?.map((entry) => entry.trim()).filter(Boolean);
  const trimmed = { ...options, setup: options.setup?.trim(), copy: listed(options.copy), land: listed(options.land) };
  // What one setup depends on says nothing of another.
  const setupNeeds = listed(trimmed.setup === earlier?.setup ? options.setupNeeds : given.setupNeeds);
  if (setupNeeds?.length && !trimmed.setup) {
    throw new BadSetting('--setup-needs says what a setup depends on, and this root has none. Give --setup too.');
  }
  const set = Object.entries({ ...trimmed, setupNeeds }).filter(([, value]) =>
    Array.isArray(value) ? value.length > 0 : value,
  );
  const added = { ...root, ...Object.fromEntries(set) };
  storeRoots(home, [...others, added]);
  return added;
}

export function removeRoot(home: string, nameOrPath: string, cwd: string): Root {
  const roots = storedRoots(home);
  const { path, alias = path } = rootAt(nameOrPath, cwd);
  const root =
    roots.find(({ name }) => name === nameOrPath) ?? roots.find((each) => each.path === path || each.alias === alias);
  if (!root) {
    const added = roots.map(({ name }) => name).join(', ') || 'none';
    throw new Error(
      `No added root is called or found at ${quoted(nameOrPath)} (added: ${added}). The others come from BIFROST_ROOTS or the folder that the runner starts in.`,
    );
  }
  storeRoots(home, roots.toSpliced(roots.indexOf(root), 1));
  return root;
}

/** The roots that hold for as long as a runner runs. */
export interface StartingRoots {
  /** From `BIFROST_ROOTS`. */
  listed: Root[];
  scratch: Root;
  startFolder?: Root;
}

export function startingRoots(home: string, listed: string[], startFolder: string): StartingRoots {
  const scratch = rootAt(scratchRoot(home), '.', SCRATCH);
  if (listed.length > 0) return { listed: listed.map((typed) => parseRoot(typed, startFolder)), scratch };
  const start = rootAt(startFolder, '.');
  const isTooWide = start.path === dirname(start.path) || start.path === realPathOrSame(homedir());
  const isOurs = isPrivate(start.path, home) || start.path === scratch.path;
  return { listed: [], scratch, startFolder: isTooWide || isOurs ? undefined : start };
}

/** All of a runner's roots, the default one first. Where two folders have one name, the later gets a number. */
export function allRoots({ listed, scratch, startFolder }: StartingRoots, stored: StoredRoot[]): Root[] {
  const added = stored.map(({ name, path, alias }) => ({ name, path, ...(alias && { alias }) }));
  const pathsByName = new Map([[SCRATCH, scratch.path]]);
  return [...listed, scratch, ...added, ...(startFolder ? [startFolder] : [])].flatMap((root) => {
    if (root === scratch) return [root];
    let { name } = root;
    for (let number = 2; pathsByName.has(name); number++) {
      if (pathsByName.get(name) === root.path) return [];
      name = `${root.name}-${number}`;
    }
    pathsByName.set(name, root.path);
    return [{ ...root, name }];
  });
}
