// What an owner types to open more to the sandboxes of a root.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { quoted } from '../../protocol/fields.ts';
import { BadSetting } from '../errors.ts';
import { realPathOrSame } from '../files.ts';
import { isPrivate, type RootOptions } from '../workspace/roots.ts';

/** A link is resolved now, so a job that later swaps it gains nothing. */
function grantedPath(typed: string, home: string, cwd: string): string {
  const path = realPathOrSame(
    resolve(
      cwd,
      typed.replace(/^~(?=$|\/)/, () => homedir()),
    ),
  );
  if (!existsSync(path)) throw new BadSetting(`There is nothing at ${path}. Check the path, or create it first.`);
  if (isPrivate(path, home))
    throw new BadSetting(`${path} is among Bifrost's own files (BIFROST_HOME), which no sandbox may have.`);
  return path;
}

function grantedName(name: string): string {
  if (!/^[A-Za-z_]\w*$/.test(name)) {
    const typed = quoted(name.replace(/=.*/s, '=…'));
    throw new BadSetting(
      `--sandbox-env takes a variable's name, not ${typed}. Its value is the runner's, as from .env.`,
    );
  }
  if (name === 'BIFROST_TOKEN') throw new BadSetting("BIFROST_TOKEN is the runner's own, and no sandbox gets it.");
  return name;
}

/** Only those of the options that are given, checked. */
export function sandboxGrants(given: RootOptions, home: string, cwd: string): RootOptions {
  const entries = (list: string[]) => list.map((entry) => entry.trim()).filter(Boolean);
  const paths = (list: string[]) => entries(list).map((typed) => grantedPath(typed, home, cwd));
  const { sandboxRead, sandboxWrite, sandboxEnv } = given;
  return {
    ...(sandboxRead && { sandboxRead: paths(sandboxRead) }),
    ...(sandboxWrite && { sandboxWrite: paths(sandboxWrite) }),
    ...(sandboxEnv && { sandboxEnv: entries(sandboxEnv.flatMap((names) => names.split(','))).map(grantedName) }),
  };
}
