// A task in a file may have its fields side by side, each under its name in the API or its flag's name.
import type { Option } from 'commander';
import { nearMiss, quoted } from '../../protocol/fields.ts';
import { looksLikeUrl } from '../../protocol/repo-url.ts';
import { squeezed } from '../../protocol/text.ts';
import { yesOrNo } from '../input/typed-words.ts';
import { JOB_FLAGS } from './job-flags.ts';
import { type Fields, fromPaths } from './overlay.ts';

const PATHS = new Map([
  ...Object.entries({
    prompt: 'payload.prompt',
    payload: 'payload',
    budget: 'payload.budget',
    folder: 'payload.cwd',
    label: 'labels',
    needs: 'after',
    dependsOn: 'after',
  }),
  ...[...JOB_FLAGS].flatMap(([path, option]) =>
    [option.attributeName(), path.replace(/^payload\./, '')].map((name) => [name, path] as const),
  ),
]);
const BY_ANY_SPELLING = new Map([...PATHS].map(([name, path]) => [squeezed(name), path]));

/** Where a flat field belongs in the job, such as `payload.worktree.setup`. */
export const pathOf = (name: string): string | undefined => BY_ANY_SPELLING.get(squeezed(name));

export function unknownField(name: string): string {
  const advice = name.trim().includes(' ')
    ? ' A prompt that has a colon needs quotes.'
    : nearMiss(name, [...PATHS.keys()]) || ' The fields are prompt and the flags of: bifrost help submit';
  return `A task has no field ${quoted(name)}.${advice}`;
}

const isTyped = (value: unknown) => typeof value === 'string' || typeof value === 'number';

/** Reads a value as its flag would. `false` takes a default away. */
function readAsFlag(path: string, value: unknown, option?: Option): unknown {
  if (path === 'metadata') return value;
  if (option && !option.required) return yesOrNo(value) ?? value;
  if (value === false || (yesOrNo(value) === false && /\.(verify|setup)$/.test(path))) return undefined;
  const values = [value].flat();
  if (option?.parseArg && values.length > 0 && values.every(isTyped)) {
    return values.reduce((earlier: unknown, each) => option.parseArg?.(String(each), earlier), undefined);
  }
  return typeof value === 'number' && /^(name|title)$/.test(path) ? String(value) : value;
}

/** In a file, `repo` is also a word for the job's folder. */
const isFolder = (path: string | undefined, value: unknown) => path === 'payload.repo' && !looksLikeUrl(String(value));

/** The job that flat fields describe. Each must have a path. */
export const jobFromFlat = (flat: Fields): Fields =>
  fromPaths(
    Object.entries(flat).flatMap(([name, value]): [string, unknown][] => {
      const path = isFolder(pathOf(name), value) ? 'payload.cwd' : pathOf(name);
      return path && value !== null ? [[path, readAsFlag(path, value, JOB_FLAGS.get(path))]] : [];
    }),
  );
