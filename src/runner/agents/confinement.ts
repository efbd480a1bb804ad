import { join } from 'node:path';
import type { TurnRequest } from './turn.ts';

/** Each CLI guards its own project settings, but would let its agent write another's. */
export const settingsFolders = ({ folder }: TurnRequest): string[] =>
  ['.claude', '.gemini', '.codex'].map((name) => join(folder, name));
