// A CLI's stderr mixes the cause of a failure with routine chatter.
import { stripVTControlCharacters } from 'node:util';

/** About something other than the model's provider. */
const isAside = (line: string): boolean =>
  /^Error executing tool|\bMCP\b|\brmcp|\bhook\b|\bextension\b|telemetry|\[IDEClient\]/i.test(line);

/** Node prints an error's frames and fields below it, indented or as a closing bracket. */
export const isDetail = (line: string): boolean => /^[\s}\]]/.test(line);

/** A filter for lines in their order, which drops each error that `isUnwanted` picks along with its details. */
function dropping(isUnwanted: (line: string) => boolean): (line: string) => boolean {
  let inUnwanted = false;
  return (line) => {
    if (!isDetail(line)) inUnwanted = isUnwanted(line);
    return !inUnwanted;
  };
}

export const droppingAsides = () => dropping(isAside);

export const isStackFrame = (line: string): boolean => /^\s*at \S/.test(line);

export const withoutFrames = (text: string): string[] =>
  stripVTControlCharacters(text)
    .split('\n')
    .filter((line) => line.trim() && !isStackFrame(line));

/** Leaves out asides, and retries, which may have worked. */
export const possibleCauses = (stderr: string): string =>
  withoutFrames(stderr)
    .filter(dropping((line) => isAside(line) || /\bRetrying\b/.test(line)))
    .filter((line) => !isAside(line))
    .join('\n');
