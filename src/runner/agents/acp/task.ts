import type { TurnContext } from '../launch.ts';
import type { Dialect } from './dialect.ts';

const COMMAND = /^\s*\/[\w:-]+(\s|$)/;

/**
 * An agent takes a prompt that starts with `/` for a command of its own. Such a command asks for nothing, so no level
 * confines it, and OpenCode drops a prompt that merely starts with a path.
 */
export function taskOf({ request: { prompt, permissions, backend }, warn }: TurnContext, dialect: Dialect): string {
  const isCommand = COMMAND.test(prompt);
  if (isCommand && permissions === 'full' && !dialect.isSetUpByFlags) return prompt;
  if (isCommand) {
    const how = dialect.isSetUpByFlags ? 'without ask' : 'with the permissions "full"';
    warn(`${backend} got the prompt's /command as plain text. To have it run, submit the job ${how}.`);
  }
  return /^\s*[/$]/.test(prompt) ? `Your task:\n${prompt}` : prompt;
}
