// What an agent's tool calls add up to: whether it changed anything, and what it was denied.
import { cutEnd } from '../../protocol/text.ts';
import type { TurnRequest } from './turn.ts';

export interface ToolCall {
  name: string;
  /** The command line, the file, or the arguments as JSON. */
  subject: string;
  /** `other` is a tool whose effect we do not know. */
  effect: 'read' | 'edit' | 'command' | 'other';
}

/** CLIs run these without asking, and they are no sign that the job got anything done. */
const LOOKING = /^(cd|ls|cat|head|tail|wc|pwd|echo|grep|rg|find|which|sed -n|git (status|log|diff|show))( [^>]*)?$/;
/** Quoted text, and redirections that write no file. */
const INERT = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|\d?>&\d|[\d&]?> ?\/dev\/null/gs;

export function mayHaveChanged({ effect, subject }: ToolCall): boolean {
  if (effect !== 'command') return effect !== 'read';
  const commands = subject.replace(INERT, '').split(/[;&|\n]/);
  return commands.some((command) => command.trim() && !LOOKING.test(command.trim()));
}

export function subjectOf(input: Record<string, unknown>): string {
  const main = input.command ?? input.file_path ?? input.url ?? input.query;
  return typeof main === 'string' ? main : JSON.stringify(input);
}

/** Names the setting that would have allowed the call. */
export function describeDenial({ name, subject, effect }: ToolCall, { permissions, backend }: TurnRequest): string {
  const denied = `The agent was denied ${name}${subject && ` (${cutEnd(subject, 200)})`} under the permissions "${permissions}".`;
  if (permissions === 'full')
    return `${denied} BIFROST_PERMISSIONS allows no more: a protected path or a rule in the CLI's own settings refused it.`;
  const level = permissions === 'read' && effect !== 'other' ? 'edit' : 'full';
  const raise = `set BIFROST_PERMISSIONS=${level} on the runner, and let the job ask for no less`;
  if (effect !== 'command' || backend === 'codex') return `${denied} To allow it, ${raise}.`;
  return `${denied} To allow it, add the command to BIFROST_ALLOW ${level === 'edit' ? 'and' : 'or'} ${raise}.`;
}
