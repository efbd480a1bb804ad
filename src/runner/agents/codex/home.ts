// Codex's own folder, and what its owner has set there.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { readOptionalText } from '../../files.ts';
import { listOf } from '../event-fields.ts';
import type { Environment } from '../turn.ts';

export const codexHome = ({ CODEX_HOME, HOME = homedir() }: Environment): string => CODEX_HOME ?? join(HOME, '.codex');

const Allowances = z.object({ network_access: z.boolean().catch(false), writable_roots: listOf(z.string()) });

/** What the owner lets a command do under `workspace-write`, beyond writing in its folder. */
export function ownersAllowances(environment: Environment): Partial<z.infer<typeof Allowances>> {
  try {
    return Allowances.parse(
      parse(readOptionalText(join(codexHome(environment), 'config.toml')) ?? '').sandbox_workspace_write,
    );
  } catch {
    // There are none, or the file is broken, which Codex itself will say.
    return {};
  }
}
