// An agent may work in a folder that holds the owner's own settings, and not every CLI can be told to keep off a
// file. So what changes in them while such an agent runs is undone. Who made a change cannot be known: the owner's is
// undone as well, and the message says how to make it again.
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'dotenv';
import writeFileAtomic from 'write-file-atomic';
import { AGENT_CLIS } from '../../protocol/backends.ts';
import { isInside } from '../../protocol/folders.ts';
import { shellWord } from '../../protocol/text.ts';
import { steeringPrefixes } from '../agents/adapters.ts';
import { isApiKey, readEnvFile } from '../env-file.ts';
import { readOptionalText, realPathOrSame } from '../files.ts';
import { optionsOf, rootsFile, type StoredRoot, storedRoots, storeRoots } from '../workspace/roots.ts';
import { agentsFile } from './added-agents.ts';

/** Undoes what has changed since the guard was set, and says what that was. */
export type Guard = () => string | undefined;

const GUARDED_PREFIXES = [
  'BIFROST_',
  ...Object.values(AGENT_CLIS).map(({ pathVariable }) => pathVariable),
  ...steeringPrefixes(),
];
const LOADS_CODE_OR_DIVERTS =
  /^(LD|DYLD|XDG|SSL)_|^(NODE_(OPTIONS|PATH|EXTRA_CA_CERTS|TLS_REJECT_UNAUTHORIZED)|BASH_ENV|(HTTPS?|ALL)_PROXY)$/i;

/** An application's own variables are left alone. */
const isGuarded = (name: string): boolean =>
  !isApiKey(name) &&
  (LOADS_CODE_OR_DIVERTS.test(name) || GUARDED_PREFIXES.some((prefix) => name.toUpperCase().startsWith(prefix)));

const canReach = (folder: string, file: string): boolean =>
  [realPathOrSame(dirname(file)), realPathOrSame(file)].some((path) => isInside(path, folder));

function assignment(name: string, value = ''): string {
  const lines = ['', "'", '"', '`'].map((quote) => `${name}=${quote}${value}${quote}`);
  return lines.find((line) => parse(line)[name] === value) ?? `${name}=`;
}

function guardEnvFile(path: string): Guard {
  const before = readEnvFile(path);
  return () => {
    const now = readEnvFile(path);
    const changed = Object.keys({ ...before, ...now }).filter((name) => isGuarded(name) && before[name] !== now[name]);
    if (changed.length === 0) return undefined;
    // The last line for a name wins, so appending overrides a change and loses none of it.
    const lines = [
      readOptionalText(path) ?? '',
      '# Bifrost put these back, as they changed while an agent worked here. To accept the change, delete these lines.',
      ...changed.map((name) => assignment(name, before[name])),
    ];
    writeFileAtomic.sync(path, `${lines.join('\n')}\n`, { mode: 0o600 });
    return `${changed.join(', ')} changed in ${path} while an agent could write to it, so the earlier values were put back at its end. If the change was yours, delete those lines once the job has ended.`;
  };
}

function guardRoots(home: string): Guard {
  const before = storedRoots(home);
  return () => {
    const now = storedRoots(home);
    const earlier = ({ path }: StoredRoot) => before.find((root) => root.path === path);
    const reach = (root?: StoredRoot) => root && optionsOf(root);
    const changed = now.filter((root) => !isDeepStrictEqual(reach(root), reach(earlier(root))));
    if (changed.length === 0) return undefined;
    storeRoots(
      home,
      now.flatMap((root) => (changed.includes(root) ? (earlier(root) ?? []) : root)),
    );
    const commands = changed.map(({ path }) => `bifrost root add ${shellWord(path)}`).join('; ');
    return `A root was added or changed while an agent could write to ${rootsFile(home)}, so that was undone. If it was yours, run this once the job has ended, with its options: ${commands}`;
  };
}

function guardAgents(path: string): Guard {
  const before = readOptionalText(path) ?? '';
  return () => {
    if ((readOptionalText(path) ?? '') === before) return undefined;
    writeFileAtomic.sync(path, before, { mode: 0o600 });
    return `The added agents changed while an agent could write to ${path}, so that was undone. If it was you, run your bifrost agent command again once the job has ended.`;
  };
}

/** A guard for each file of settings that an agent in `folder` could write to. */
export function guardsFor(folder: string, home: string, envFile: string): Guard[] {
  return [
    ...(canReach(folder, envFile) ? [guardEnvFile(envFile)] : []),
    ...(canReach(folder, rootsFile(home)) ? [guardRoots(home)] : []),
    ...(canReach(folder, agentsFile(home)) ? [guardAgents(agentsFile(home))] : []),
  ];
}
