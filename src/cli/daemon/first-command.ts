import { existsSync, realpathSync } from 'node:fs';
import which from 'which';
import { inPackage } from '../../local/package-root.ts';
import { isInside } from '../../protocol/folders.ts';
import { shellWord } from '../../protocol/text.ts';
import type { RunningRunner } from '../../runner/runner.ts';
import { loginFile } from '../connection.ts';
import { isInCheckout } from '../invocation.ts';
import { defaultHome } from '../machine-settings.ts';

/** How to start this very program from another terminal, where npm's additions to PATH are gone. */
function programCommand(): string {
  if (isInCheckout()) return 'npx bifrost';
  const program = inPackage('dist/node/bifrost.js');
  const onPath = which.sync('bifrost', { all: true, nothrow: true })?.find((path) => !path.includes('node_modules'));
  return onPath && realpathSync(onPath) === program ? 'bifrost' : `node ${shellWord(program)}`;
}

/** A job that this runner can do, submitted from the current folder. Null if it can do none. */
export function firstCommand({ backends, shell, roots }: RunningRunner, home: string, url: string): string | null {
  const [agent] = Object.keys(backends.found);
  if (!agent && !shell) return null;
  const isAllowedHere = roots.some(({ path }) => isInside(process.cwd(), path));
  const prompt = isAllowedHere ? 'Say in five lines what is in this folder' : 'Say hello';
  return [
    programCommand(),
    agent ? `submit "${prompt}" --backend ${agent}` : 'submit "echo Hello from Bifrost" --backend shell',
    ...(isAllowedHere ? [] : ['--scratch']),
    ...(home === defaultHome() ? [] : ['--home', shellWord(home)]),
    ...(process.env.BIFROST_URL || existsSync(loginFile(home)) ? ['--url', shellWord(url)] : []),
    '--follow',
  ].join(' ');
}
