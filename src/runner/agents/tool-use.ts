// An agent's tool call, in terms that all the CLIs share, and whether it changed anything.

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
