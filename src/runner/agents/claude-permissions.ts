import type { Command } from './adapter.ts';
import type { TurnRequest } from './turn.ts';

export function claudePermissions({ permissions }: TurnRequest): Pick<Command, 'args' | 'variables'> {
  return { args: ['--permission-mode', permissions === 'read' ? 'default' : 'acceptEdits'] };
}
