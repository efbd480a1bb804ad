import type { Root } from '../../../protocol/runner.ts';
import { shellWord } from '../../../protocol/text.ts';
import { parseSettings } from '../../../runner/settings.ts';
import { isFolder, startingRoots, storedRoots } from '../../../runner/workspace/roots.ts';
import { advice, type Check, type Finding, fault, orFine } from '../finding.ts';
import { writeFault } from '../writable.ts';

function trouble({ path }: Root, takeOut: string): Finding[] {
  if (!isFolder(path)) return [fault(`The root ${path} is no folder.`, `Create it, or ${takeOut}`)];
  const code = writeFault(path);
  return code
    ? [advice(`Jobs cannot write in ${path} (${code}).`, `Unless they only read there: chmod u+w ${shellWord(path)}`)]
    : [];
}

export const checkRoots: Check = ({ home, settings: { BIFROST_ROOTS } }) => {
  const typed = parseSettings({ BIFROST_ROOTS, BIFROST_RUNNER_NAME: 'any' }, false).roots;
  const { listed } = startingRoots(home, typed, process.cwd());
  const added = storedRoots(home);
  const findings = [
    ...listed.flatMap((root) => trouble(root, 'take it out of BIFROST_ROOTS.')),
    ...added.flatMap((root) => trouble(root, `run: bifrost root remove ${shellWord(root.name)}`)),
  ];
  return orFine(findings, [...listed, ...added].map(({ path }) => path).join(', ') || 'None has been added.');
};
