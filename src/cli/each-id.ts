// Commands that take several ids. One that is refused does not stop the others.
import { Problem } from '../protocol/problem.ts';
import { printFault } from './exit.ts';
import type { Globals } from './program.ts';

/** Acts on each in order, and gives what came of those that the plane took. A refusal sets the exit code. */
export async function forEachId<Result>(
  ids: string[],
  options: Globals,
  act: (id: string) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const id of new Set(ids)) {
    try {
      results.push(await act(id));
    } catch (error) {
      const isOfThisOne = error instanceof Problem && [400, 404, 409].includes(error.document.status);
      if (ids.length === 1 || (!isOfThisOne && results.length === 0)) throw error;
      process.exitCode = printFault(error, options);
      if (!isOfThisOne) break;
    }
  }
  return results;
}
