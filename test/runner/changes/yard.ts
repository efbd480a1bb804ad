// A workshop with finished branches, made with plain git, and a way to land them with no plane.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { workshop } from '../attempt/workshop.ts';

export function yard(variables = {}) {
  const shop = workshop(variables);
  const { repo, app, ledger, start } = shop;
  /** It fails while there is a file named `bad`, and notes each commit that it has run on. */
  const check = { command: `git rev-parse HEAD >> ${ledger}; test ! -e bad`, timeoutSeconds: 60 };

  /** A change as a landing is told of it, with a commit for each set of files. */
  function change(id, commits = [{ [id]: `${id}\n` }], { on = undefined, ...more } = {}) {
    const branch = `bifrost/${id}`;
    repo.git('switch', '-c', branch, on?.commit ?? 'main');
    const commit = commits.map(repo.commit).at(-1);
    repo.git('switch', 'main');
    return {
      id,
      title: id,
      branch,
      commit,
      cwd: app,
      method: 'merge',
      push: false,
      checks: [check],
      parents: on ? [on] : [],
      ...more,
    };
  }

  const startLanding = (entries, more = {}) =>
    start('#', { backend: 'shell' }, { errand: { landing: { target: 'main', entries, unlanded: [], ...more } } });
  /** The results by change. */
  async function land(entries, more = {}) {
    const { work, error } = await startLanding(entries, more).result;
    if (error) throw new Error(error);
    return Object.fromEntries(work.results.map((result) => [result.changeId, result]));
  }
  const tip = () => repo.git('rev-parse', 'main');
  return { ...shop, check, change, startLanding, land, tip, read: (name) => readFileSync(join(app, name), 'utf8') };
}

export const outcomes = (results) =>
  Object.fromEntries(Object.values(results).map(({ changeId, result }) => [changeId, result]));
