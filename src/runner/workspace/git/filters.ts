// A filter, such as git-crypt or Git LFS, stands between a file and what git stores of it.
import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../../protocol/text.ts';
import type { Git } from './git.ts';
import { onDisk, readable } from './paths.ts';
import { type ConfigEntry, overrides, type Setting } from './variables.ts';

const filterName = (key: string) => /^filter\.(.*)\.(clean|smudge|process)$/s.exec(key)?.[1] ?? [];

/** What the repository's own config says of filters, which is what an owner trusts. */
export const repositoryFilters = (config: ConfigEntry[]): Setting[] =>
  config.flatMap(({ key, value, isRepositorys }) => (isRepositorys && key.startsWith('filter.') ? [[key, value]] : []));

/** The names of the filters that the runner's git runs, and of those that are set but that it does not. */
export async function filtersOf(git: Git): Promise<{ run: string[]; unrun: string[]; required: Setting[] }> {
  const config = await git.config();
  const given = config.map(({ key, value }): Setting => [key, value]);
  const effective = new Map([...given, ...overrides(config), ...(git.host.filters ?? [])]);
  const command = (name: string) => effective.get(`filter.${name}.process`) ?? effective.get(`filter.${name}.clean`);
  const names = [...new Set([...effective.keys()].flatMap(filterName))];
  const run = names.filter((name) => command(name) ?? effective.get(`filter.${name}.smudge`));
  return {
    run,
    unrun: names.filter((name) => !run.includes(name)),
    // Without these, git stores a file as it is when its filter fails.
    required: run.filter(command).map((name) => [`filter.${name}.required`, 'true']),
  };
}

export const trustCommand = (top: string): string => `bifrost root add ${shellWord(top)} --trust-filters`;

/** Git-crypt looks for its keys among each worktree's own files, and has them only in the first. */
export function shareKeys(commonDir: string, gitDir: string): void {
  const [keys, link] = [join(commonDir, 'git-crypt'), join(gitDir, 'git-crypt')];
  if (existsSync(keys) && !existsSync(link)) symlinkSync(keys, link, 'junction');
}

/** Checks files out again that are still as git stores them. A filter would otherwise encrypt them twice. */
export async function applyFilters(git: Git, names: string[]): Promise<void> {
  if (names.length === 0) return;
  const ids = new Map((await git.entries()).map(({ path, id }) => [path, id]));
  const filters = await git.attribute('filter', [...ids.keys()]);
  const raw: string[] = [];
  for (const [path, name] of filters) {
    if (!names.includes(name)) continue;
    if ((await git.ask(['hash-object', '--no-filters', '--', readable(path)])) === ids.get(path)) raw.push(path);
  }
  for (const path of raw) rmSync(onDisk(git.folder, path));
  await git.fieldsFor(raw, ['checkout-index', '--index', '--stdin']);
}
