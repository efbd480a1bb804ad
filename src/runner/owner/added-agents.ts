// The agents that the runner's owner has added. The plane is told only their names, as a command may hold a secret.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { isFreeName } from '../../protocol/backend-name.ts';
import { addCommand } from '../../protocol/backends.ts';
import { readOptionalText } from '../files.ts';

const AddedAgent = z.object({
  name: z.string().refine(isFreeName),
  command: z.tuple([z.string().min(1)], z.string()),
  /** What it called itself when it was added, such as `OpenCode`. */
  product: z.string().optional(),
  /** Variables that it gets, though other agents do not. */
  keys: z.array(z.string()).default([]),
});
export type AddedAgent = z.infer<typeof AddedAgent>;

export const agentsFile = (home: string): string => join(home, 'agents.json');

export function storedAgents(home: string): AddedAgent[] {
  const text = readOptionalText(agentsFile(home));
  if (!text?.trim()) return [];
  try {
    return z.array(AddedAgent).parse(JSON.parse(text));
  } catch {
    throw new Error(`${agentsFile(home)} is damaged. Delete it, then add each agent again with: ${addCommand('NAME')}`);
  }
}

export function storeAgents(home: string, agents: AddedAgent[]): void {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(agentsFile(home), `${JSON.stringify(agents, null, 2)}\n`, { mode: 0o600 });
}
