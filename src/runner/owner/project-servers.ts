// A project's MCP servers are programs, and an agent may have written the file that names them. So a job gets only
// those that the owner has trusted, as they were at that time.
import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { quoted } from '../../protocol/fields.ts';
import { isInside } from '../../protocol/folders.ts';
import { shellWord } from '../../protocol/text.ts';
import type { ProjectServers, Servers } from '../agents/adapter.ts';
import { ofEveryAdapter } from '../agents/adapters.ts';
import type { TurnRequest } from '../agents/turn.ts';
import { foldersUpFrom, readOwnersText, realPathOrSame } from '../files.ts';
import type { TrustedServer } from '../workspace/roots.ts';
import type { Owner } from './owner.ts';

const MOST_BYTES = 1_000_000;

const Section = z.record(z.string(), z.record(z.string(), z.unknown())).default({});

/** Those that are not switched off. The error quotes nothing of the file, which may be a link to any other. */
function declaredIn(folder: string, { file, section }: ProjectServers): Servers {
  const path = join(folder, file);
  if (!existsSync(path)) return {};
  try {
    const stats = statSync(path);
    // A sandboxed job in the same folder keeps the name taken with an empty folder.
    if (stats.isDirectory()) return {};
    const text = stats.isFile() && stats.size <= MOST_BYTES ? readOwnersText(path) : undefined;
    if (text?.trim() === '') return {};
    // As it would come back from roots.json, so that the two can be compared.
    const servers: Servers = JSON.parse(JSON.stringify(Section.parse(section(text ?? '?'))));
    return Object.fromEntries(Object.entries(servers).filter(([, { enabled }]) => enabled !== false));
  } catch {
    throw new Error(`The MCP servers in ${path} cannot be read. Check that it is a well-formed file of up to 1 MB.`);
  }
}

/** What is trusted once `names` are, as the folder's files have them today. An empty name takes the earlier back. */
export function trusting(folder: string, names: string[], earlier: TrustedServer[] = []): TrustedServer[] {
  const wanted = names.map((name) => name.trim());
  const kept = wanted.includes('') ? [] : earlier.filter(({ name }) => !wanted.includes(name));
  if (!wanted.some(Boolean)) return kept;
  const kinds = ofEveryAdapter(({ projectServers }) => projectServers ?? []);
  const declared = kinds.flatMap((kind) =>
    Object.entries(declaredIn(folder, kind)).map(([name, definition]) => ({ name, file: kind.file, definition })),
  );
  const known = [...new Set(declared.map(({ name }) => name))];
  const unknown = wanted.find((name) => name && !known.includes(name));
  if (unknown === undefined) return [...kept, ...declared.filter(({ name }) => name && wanted.includes(name))];
  const files = kinds.map(({ file }) => file).join(', ');
  throw new Error(
    `${folder} declares no MCP server ${quoted(unknown)}. Its files (${files}) have: ${known.map(quoted).join(', ') || 'none'}.`,
  );
}

/** The job's folder and those above it within its project, each with the owner's own, which differs in a worktree. */
function projectFolders(folder: string, original: string, { roots, environment }: Owner) {
  const home = realPathOrSame(environment.HOME ?? homedir());
  const owners = foldersUpFrom(original);
  const found: { here: string; owners: string; isInRoot: boolean }[] = [];
  for (const [depth, here] of foldersUpFrom(folder).entries()) {
    const same = owners[depth] ?? here;
    const isInRoot = roots.some(({ path }) => isInside(same, path));
    // The files in the home folder are the owner's settings, and no project's.
    if (here === home || (depth > 0 && !isInRoot)) break;
    found.push({ here, owners: same, isInRoot });
    if (existsSync(join(here, '.git'))) break;
  }
  return found;
}

/** The servers for a job that works in `folder` on behalf of `original`, with a warning for each that it goes without. */
export function serversFor(
  kind: ProjectServers | undefined,
  { folder, permissions }: Pick<TurnRequest, 'folder' | 'permissions'>,
  original: string,
  { owner, warnings }: { owner: Owner; warnings: string[] },
): Servers | undefined {
  // Nothing tells whether a server's tools only read.
  if (!kind || permissions === 'read' || (permissions === 'full' && kind.loadedUnderFull)) return undefined;
  const pins = owner
    .rootsAround(original)
    .flatMap(({ trustedServers = [] }) => trustedServers.filter(({ file }) => file === kind.file));
  const trusted = new Map(pins.toReversed().map(({ name, definition }) => [name, definition]));
  for (const { here, owners, isInRoot } of projectFolders(folder, original, owner)) {
    const warn = (names: string[], what: string) => {
      if (names.length === 0) return;
      const command = `bifrost root add ${shellWord(owners)} ${names.map((name) => `--trust-mcp ${shellWord(name)}`).join(' ')}`;
      const fix = isInRoot
        ? `Read ${join(owners, kind.file)}, and if you trust it, run on the runner's machine: ${command}`
        : 'Only those of a root can be trusted, so submit the job with a folder in place of a URL.';
      warnings.push(`MCP servers in the project's ${kind.file} ${what}: ${names.map(quoted).join(', ')}. ${fix}`);
    };
    try {
      const declared = declaredIn(here, kind);
      const differing = Object.keys(declared).filter((name) => !isDeepStrictEqual(declared[name], trusted.get(name)));
      warn(
        differing.filter((name) => !trusted.has(name)),
        'are not trusted on this runner, so it did not give them to the agent',
      );
      warn(
        differing.filter((name) => trusted.has(name)),
        'have changed since they were trusted, and ran as they were then',
      );
    } catch (error) {
      warnings.push((error as Error).message);
    }
  }
  return trusted.size > 0 ? Object.fromEntries(trusted) : undefined;
}
