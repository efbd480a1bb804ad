// A CLI's stderr mixes the cause of a failure with routine chatter.
import { stripVTControlCharacters } from 'node:util';

/** About something other than the model's provider. */
export const isAside = (line: string): boolean =>
  /^Error executing tool|\bMCP\b|\brmcp|\bhook\b|\bextension\b|telemetry|\[IDEClient\]/i.test(line);

export const isStackFrame = (line: string): boolean => /^\s*at \S/.test(line);

export const withoutFrames = (text: string): string[] =>
  stripVTControlCharacters(text)
    .split('\n')
    .filter((line) => line.trim() && !isStackFrame(line));

/** Leaves out retries, which may have worked, with the details that Node prints below each. */
export function possibleCauses(stderr: string): string {
  let inRetry = false;
  const lines = withoutFrames(stderr).filter((line) => {
    if (!/^[\s}\]]/.test(line)) inRetry = /\bRetrying\b/.test(line);
    return !inRetry && !isAside(line);
  });
  return lines.join('\n');
}
